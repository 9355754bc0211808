#pragma once

#include "core/base/finding.h"
#include "ui/widgets/code_view.h"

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

    /// One undoable edit. `text` has LF line ends.
    void prepend(std::string_view text);

signals:
    void filesDropped(const QStringList& paths);

protected:
    void applyColors() override;
    bool viewportEvent(QEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dragMoveEvent(QDragMoveEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    long offsetOf(int line, int column) const;

    QStringList messages_;  // An underline's value is its message's index plus 1.
};

/// The local files among what is dragged.
QStringList droppedFiles(const QDropEvent& event);

}  // namespace kernellab
