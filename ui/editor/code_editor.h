#pragma once

#include "core/base/text/finding.h"
#include "core/code/device_part/device_part.h"
#include "ui/kit/code_view.h"

#include <QDragEnterEvent>
#include <QDragMoveEvent>
#include <QDropEvent>
#include <QPainter>

namespace kernellab {

class CodeEditor : public CodeView {
    Q_OBJECT
public:
    explicit CodeEditor(QWidget* parent = nullptr);

    /// Starts over with this text and no undo history.
    void load(std::string_view text);

    /// Makes new lines end as most of the text's lines do.
    void adoptLineEnds();

    /// Underlines each finding, and shows its message to a mouse that rests there.
    void mark(const Findings& findings);
    std::optional<Severity> markAt(int line, int column) const;

    void goTo(int line, int column);

    // Each is one undoable edit, whose text has LF line ends.
    void insertLines(int before, std::string_view text);
    void appendLines(std::string_view text);
    void replaceSource(std::string_view text);

    std::string withOwnLineEnds(std::string_view text);
    bool isInSettings(long position) const;
    bool hasTypedTheListsChoice() const;

    /// Dims the lines that are not compiled.
    void setHostLines(std::vector<LineRange> ranges);
    bool isDimmed(int line) const { return hostRangeAt(line) != nullptr; }

    /// Gives each of these lines, from 0, the colour that its instructions have in the listings.
    void setTintedLines(std::set<int> lines);

    std::function<QString(const QString& name)> valueOfName;  // For a mouse that rests on it.

signals:
    void filesDropped(const QStringList& paths);
    void escaped();

protected:
    bool indentsWithTab() const override { return !isReadOnly(); }
    void applyColors() override;
    void paintLine(QPainter& painter, int line, const QRect& area) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dragMoveEvent(QDragMoveEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    long offsetOf(int line, int column) const;
    const LineRange* hostRangeAt(int line) const;

    std::vector<LineRange> hostLines_;
    std::set<int> tinted_;

    QStringList messages_;  // An underline's value is its message's index plus 1.
};

/// The local files among what is dragged.
QStringList droppedFiles(const QDropEvent& event);

}  // namespace kernellab
