#pragma once

#include <Qsci/qsciscintilla.h>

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

protected:
    void changeEvent(QEvent* event) override;
    virtual void applyColors();

private:
    void styleUpTo(int end);
    void fitMargin();

    Highlighter highlighter_;
};

}  // namespace kernellab
