#include "core/experiment/loop_code/code_text.h"

namespace kernellab {
namespace {

constexpr std::size_t kLineWidth = 110;

/// The last comma within the width that stands in brackets, where Python too may break a line.
std::size_t findBreak(const std::string& text, int& depth) {
    std::size_t found = std::string::npos;
    int open = depth;
    for (std::size_t at = 0; at < text.size() && (at < kLineWidth || found == std::string::npos); ++at) {
        if (text[at] == '"')
            at = std::min(text.find('"', at + 1), text.size() - 1);
        open += static_cast<int>(text[at] == '(') - static_cast<int>(text[at] == ')');
        if (text[at] == ',' && open > 0) {
            found = at;
            depth = open;
        }
    }
    return found;
}

}  // namespace

void CodeText::line(const std::string& text) {
    appendBroken(indent() + text);
}

void CodeText::appendBroken(std::string text) {
    const std::string margin = text.substr(0, text.find_first_not_of(' '));
    for (int brackets = 0; text.size() > kLineWidth && text.find('\n') == std::string::npos;) {
        const std::size_t comma = findBreak(text, brackets);
        if (comma == std::string::npos)
            break;
        text_ += text.substr(0, comma + 1) + "\n";
        text = margin + (isPython_ ? "       " : "   ") + text.substr(comma + 1);
    }
    text_ += text + "\n";
}

void CodeText::statement(const std::string& text) {
    line(isPython_ ? text : text + ";");
}

void CodeText::comment(const std::string& text) {
    text_ += indent() + (isPython_ ? "# " : "// ") + text + "\n";
}

void CodeText::open(const std::string& head) {
    if (isPython_)
        line(head + ":");
    else
        line(head.empty() ? "{" : head + " {");
    ++depth_;
}

void CodeText::close(const std::string& tail) {
    --depth_;
    if (!isPython_)
        line("}" + tail);
}

void CodeText::ifThen(const std::string& condition, const std::string& then) {
    if (!isPython_)
        return statement("if (" + condition + ") " + then);
    open("if " + condition);
    statement(then);
    close();
}

}  // namespace kernellab
