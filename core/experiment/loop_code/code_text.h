#pragma once

#include <string>

namespace kernellab {

/// Lines of C++ or of Python, indented as blocks open and close.
class CodeText {
public:
    explicit CodeText(bool isPython, int depth = 0) : isPython_(isPython), depth_(depth) {}

    bool isPython() const { return isPython_; }
    /// An empty text, for the lines of a block that opens here.
    CodeText nested() const { return CodeText(isPython_, depth_ + 1); }

    /// C++ gets its semicolon. A statement that is too long is broken between its arguments.
    void statement(const std::string& text);
    void comment(const std::string& text);
    /// `head` lacks the brace or the colon.
    void open(const std::string& head);
    /// `tail` follows C++'s brace.
    void close(const std::string& tail = {});
    void ifThen(const std::string& condition, const std::string& then);
    void blankLine() { text_ += "\n"; }
    /// Lines that are indented already.
    void append(const std::string& lines) { text_ += lines; }
    /// One such line, which may be too long.
    void appendBroken(std::string text);

    const std::string& text() const { return text_; }

private:
    void line(const std::string& text);
    std::string indent() const {
        return std::string(static_cast<std::size_t>(depth_) * (isPython_ ? 4 : 2), ' ');
    }

    bool isPython_;
    int depth_;
    std::string text_;
};

}  // namespace kernellab
