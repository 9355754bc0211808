#pragma once

#include <QMouseEvent>
#include <QPaintEvent>
#include <QPainter>
#include <Qsci/qsciscintilla.h>

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace kernellab {

enum class TextStyle : char {
    Plain,
    Keyword,
    Type,
    Cuda,    // Qualifiers, built-ins and the device runtime; in listings, special registers.
    Launch,  // <<< and >>>; in listings, labels.
    Number,
    String,
    Comment,
    Directive,
    BlockPlain,  // From here on, within the TOML block.
    BlockMark,
    BlockTable,
    BlockKey,
    BlockNumber,
    BlockString,
};

/// Gives a TextStyle for each byte of `text`, which starts a line. A line end that is not Plain says
/// that the next line cannot be styled without this one.
using Highlighter = std::string (*)(std::string_view text);

std::string highlightNothing(std::string_view text);

QFont codeFont();

/// Highlighted text with line numbers, in the theme's colours. Only what is on view is styled.
class CodeView : public QsciScintilla {
    Q_OBJECT
public:
    explicit CodeView(Highlighter highlighter, QWidget* parent = nullptr);

    /// The text as UTF-8. Good until the next change.
    std::string_view bytes() const;

    /// Replaces only the part that differs, so that the view and the cursor stay where they are.
    void replaceBytes(std::string_view text);

    TextStyle styleAt(std::size_t offset);

    /// Sends a Scintilla message; QScintilla's own overloads are ambiguous for most integer types.
    long send(unsigned message, long first = 0, long second = 0) const;

    // Lines count from 0.
    int cursorLine() const { return static_cast<int>(send(SCI_LINEFROMPOSITION, send(SCI_GETCURRENTPOS))); }
    /// May be past the last line. `y` counts from the top of the viewport.
    int lineAtHeight(int y) const { return firstVisibleLine() + y / textHeight(0); }

    /// It has the keyboard, or would if its window were active.
    bool isCurrentWidget() const { return window()->focusWidget() == this; }

    /// Marks the lines that belong to something elsewhere. With `scrolls`, one of them comes into view.
    void setLinkedLines(std::set<int> lines, bool scrolls);
    const std::set<int>& linkedLines() const { return linked_; }
    /// Shows what a mouse that rests on the cursor would get.
    void explainAtCursor();

    void setMarginNotes(std::map<int, QString> notes);
    void frameLine(std::optional<int> line);
    const std::map<int, QString>& marginNotes() const { return marginNotes_; }

    std::function<int(int line)> tintOf;       // Lines with the same number above 0 get the same colour.
    std::function<QString(int line)> helpFor;  // For a mouse that rests there.

signals:
    /// By Ctrl and a click, which has also moved the cursor.
    void definitionWanted();

protected:
    void changeEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    bool focusNextPrevChild(bool next) override;
    virtual bool indentsWithTab() const { return false; }
    virtual void applyColors();

    /// Room beside the line numbers.
    int markerDigits() const { return marginSensitivity(0) ? 2 : 0; }

    /// Over the text. Only what is on view is painted, so a long listing costs nothing.
    virtual void paintLine(QPainter& painter, int line, const QRect& area);

private:
    void styleUpTo(int end);
    void fitMargin();

    Highlighter highlighter_;
    std::set<int> linked_;
    std::optional<int> framed_;
    std::map<int, QString> marginNotes_;
};

}  // namespace kernellab
