#include "core/code/port/survey.h"

#include <algorithm>
#include <utility>

namespace kernellab::port {

bool isWaitFunction(std::string_view word) {
    return word == "cudaDeviceSynchronize" || word == "cudaThreadSynchronize";
}

Survey::Survey(const SourceFile& source, const std::vector<Header>& headers) {
    tokens = read(source.text);
    functions = deviceFunctionsIn(tokens);
    for (const Header& header : headers)
        std::ranges::move(deviceFunctionsIn(read(header.file.text)), std::back_inserter(ofHeaders));
}

Tokens Survey::read(const std::string& text) {
    for (const Token& token : tokenize(text)) {
        if (token.kind != Token::Kind::Directive)
            continue;
        if (const std::vector<Token> words = tokenize(token.text.substr(1));
            words.size() > 2 && words[0].is("define"))
            macros_.emplace(words[1].text, std::vector(words.begin() + 2, words.end()));
    }
    const Tokens code = storage_.emplace_back(codeTokens(text));
    for (std::size_t at = 0; at < code.size(); ++at) {
        if (!code[at].is("__shared__"))
            continue;
        const Tokens rest = code.subspan(at);
        const Tokens declaration(rest.begin(), std::ranges::find(rest, ";", &Token::text));
        for (const Variable& variable : variablesDeclaredBy(declaration))
            sharedNames.insert(std::ranges::find(declaration, variable.name, &Token::text)->text);
    }
    return code;
}

Words Survey::wordsOf(Tokens given) const {
    Words words;
    for (std::vector<Tokens> open{given}; !open.empty();) {
        const Tokens next = open.back();
        open.pop_back();
        for (std::size_t at = 0; at < next.size(); ++at) {
            // A member is no variable, but may be a function.
            const bool isField = at > 0 && (next[at - 1].is(".") || next[at - 1].is("->")) &&
                                 (at + 1 == next.size() || !next[at + 1].is("("));
            if (next[at].kind != Token::Kind::Word || isField || !words.insert(next[at].text).second)
                continue;
            for (auto [macro, end] = macros_.equal_range(next[at].text); macro != end; ++macro)
                open.emplace_back(macro->second);
        }
    }
    return words;
}

Words Survey::wordsCalledBy(const Words& words) const {
    Words called;
    for (std::size_t before = SIZE_MAX; std::exchange(before, called.size()) != called.size();)
        for (const auto* group : {&functions, &ofHeaders})
            for (const Function& function : *group)
                if (!function.isKernel && (words.contains(function.name) || called.contains(function.name)))
                    called.merge(wordsOf(function.body.tokens));
    return called;
}

bool Survey::hidesWait(std::string_view name) const {
    const Token token{.kind = Token::Kind::Word, .text = name};
    Words words = wordsOf({&token, 1});
    words.merge(wordsCalledBy(words));
    return !isWaitFunction(name) && std::ranges::any_of(words, isWaitFunction);
}

}  // namespace kernellab::port
