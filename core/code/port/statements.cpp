#include "core/code/port/statements.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace kernellab::port {
namespace {

bool isOneOf(const Token& token, std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, token.text) > 0;
}

int depthChange(const Token& token, bool inTypes = false) {
    if (isOneOf(token, {"(", "[", "{", "<<<"}) || (inTypes && token.is("<")))
        return 1;
    return isOneOf(token, {")", "]", "}", ">>>"}) || (inTypes && token.is(">")) ? -1 : 0;
}

/// The index after the bracket that closes the one at `open`, or the end.
std::size_t afterClosing(Tokens tokens, std::size_t open) {
    int depth = 0;
    for (std::size_t at = open; at < tokens.size(); ++at)
        if ((depth += depthChange(tokens[at], tokens[open].is("<"))) <= 0)
            return at + 1;
    return tokens.size();
}

Tokens range(Tokens tokens, std::size_t begin, std::size_t end) {
    return begin < end ? tokens.subspan(begin, end - begin) : Tokens();
}

class StatementReader {
public:
    StatementReader(Tokens tokens, std::size_t at) : tokens_(tokens), at_(at) {}

    Statement read(int depth = 0) {
        constexpr int kDeepest = 200;
        const std::size_t begin = at_;
        Statement statement;
        if (depth > kDeepest) {
            at_ = tokens_.size();
        } else if (take("{")) {
            statement.kind = Statement::Kind::Block;
            while (at_ < tokens_.size() && !take("}"))
                statement.children.push_back(read(depth + 1));
        } else if (take("do")) {
            statement = {.kind = Statement::Kind::Do, .children = {read(depth + 1)}};
            take("while");
            statement.condition = readParentheses();
            take(";");
        } else if (const auto kind = takeHeading()) {
            statement = {.kind = *kind, .condition = readParentheses()};
            statement.children.push_back(read(depth + 1));
            if (kind == Statement::Kind::If && take("else"))
                statement.children.push_back(read(depth + 1));
        } else {
            while (at_ < tokens_.size() && !take(";") && (at_ == begin || !tokens_[at_].is("}")))
                at_ = depthChange(tokens_[at_]) > 0 ? afterClosing(tokens_, at_) : at_ + 1;
        }
        statement.tokens = range(tokens_, begin, at_);
        return statement;
    }

private:
    bool take(std::string_view word) {
        const bool isThere = at_ < tokens_.size() && tokens_[at_].is(word);
        at_ += isThere ? 1 : 0;
        return isThere;
    }

    std::optional<Statement::Kind> takeHeading() {
        using Kind = Statement::Kind;
        for (const auto& [word, kind] : {std::pair("if", Kind::If),
                                         {"for", Kind::For},
                                         {"while", Kind::While},
                                         {"switch", Kind::Switch}})
            if (take(word))
                return kind;
        return std::nullopt;
    }

    Tokens readParentheses() {
        take("constexpr");
        const std::size_t open = std::exchange(at_, afterClosing(tokens_, at_));
        return range(tokens_, open + 1, at_ - 1);
    }

    Tokens tokens_;
    std::size_t at_;
};

std::optional<Function> functionAt(Tokens tokens, std::size_t qualifier) {
    std::size_t open = qualifier + 1;
    while (open < tokens.size() && !isOneOf(tokens[open], {";", "=", "{"}) &&
           (!tokens[open].is("(") || tokens[open - 1].text.starts_with("__")))
        open = tokens[open].is("(") ? afterClosing(tokens, open) : open + 1;
    if (open >= tokens.size() || !tokens[open].is("("))
        return std::nullopt;
    const std::size_t close = afterClosing(tokens, open);
    std::size_t body = close;
    while (body < tokens.size() && !isOneOf(tokens[body], {";", "{"}))
        ++body;
    if (body == tokens.size() || !tokens[body].is("{"))
        return std::nullopt;
    std::size_t begin = qualifier;
    while (begin > 0 && !isOneOf(tokens[begin - 1], {";", "{", "}", ":"}))
        --begin;
    Function function{.name = std::string(tokens[open - 1].text),
                      .parameters = range(tokens, open + 1, close - 1),
                      .body = StatementReader(tokens, body).read()};
    function.tokens = range(tokens, begin, body + function.body.tokens.size());
    function.isKernel = mentions(range(tokens, begin, open), "__global__");
    if (tokens[begin].is("template"))
        function.templateParameters = range(tokens, begin + 2, afterClosing(tokens, begin + 1) - 1);
    return function;
}

/// Reads `* const name[3] = value`.
std::optional<Variable> readDeclarator(Tokens tokens, std::string type) {
    std::size_t at = 0;
    bool isReference = false;
    for (; at < tokens.size() &&
           isOneOf(tokens[at], {"*", "&", "const", "volatile", "__restrict__", "__restrict"});
         ++at) {
        isReference |= tokens[at].is("&");
        type += tokens[at].is("*")                  ? "*"
                : tokens[at].text.starts_with("__") ? ""
                                                    : " " + std::string(tokens[at].text);
    }
    if (at == tokens.size() || tokens[at].kind != Token::Kind::Word ||
        (at + 1 < tokens.size() && !isOneOf(tokens[at + 1], {"=", "[", "(", "{", ":"})))
        return std::nullopt;
    return Variable{std::string(tokens[at].text), std::move(type),
                    isReference || (at + 1 < tokens.size() && tokens[at + 1].is("[")),
                    tokens.subspan(at + 1)};
}

}  // namespace

bool mentions(Tokens tokens, std::string_view word) {
    return std::ranges::count(tokens, word, &Token::text) > 0;
}

std::string_view textOf(Tokens tokens) {
    return tokens.empty() ? std::string_view()
                          : std::string_view(tokens.front().text.begin(), tokens.back().text.end());
}

std::vector<Tokens> splitAt(Tokens tokens, std::string_view separator, bool inTypes) {
    std::vector<Tokens> parts;
    std::size_t begin = 0;
    int depth = 0;
    for (std::size_t at = 0; at < tokens.size(); ++at)
        if ((depth += depthChange(tokens[at], inTypes)) == 0 && tokens[at].is(separator))
            parts.push_back(range(tokens, std::exchange(begin, at + 1), at));
    parts.push_back(range(tokens, begin, tokens.size()));
    return parts;
}

std::vector<Function> deviceFunctionsIn(Tokens tokens) {
    std::vector<Function> functions;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (auto function =
                isOneOf(tokens[at], {"__global__", "__device__"}) ? functionAt(tokens, at) : std::nullopt) {
            at = &function->tokens.back() - tokens.data();
            functions.push_back(std::move(*function));
        }
    }
    return functions;
}

std::vector<Variable> variablesDeclaredBy(Tokens tokens) {
    if (!tokens.empty() && tokens.back().is(";"))
        tokens = tokens.first(tokens.size() - 1);
    if (tokens.empty() || isOneOf(tokens[0], {"return", "delete", "goto", "case", "asm", "using", "typedef"}))
        return {};
    std::size_t end = 0;
    while (end < tokens.size() &&
           (tokens[end].kind == Token::Kind::Word || isOneOf(tokens[end], {"::", "<"})))
        end = tokens[end].is("<") ? afterClosing(tokens, end) : end + 1;
    if (end > 0 && (end == tokens.size() || !isOneOf(tokens[end], {"*", "&"})))
        --end;
    if (end == 0 || tokens[end - 1].is("::"))
        return {};
    std::vector<Variable> variables;
    for (const Tokens declarator : splitAt(tokens.subspan(end), ","))
        if (auto variable = readDeclarator(declarator, std::string(textOf(tokens.first(end)))))
            variables.push_back(std::move(*variable));
    return variables;
}

}  // namespace kernellab::port
