#include "core/code/cpp/shared_names.h"

#include "core/base/text/text_edits.h"
#include "core/code/cpp/tokens.h"

#include <fmt/format.h>

namespace kernellab {
namespace {

using TokenAt = std::vector<Token>::const_iterator;

/// The names that the declaration with this __shared__ declares, and its semicolon.
std::pair<std::vector<std::string_view>, TokenAt> readSharedDeclaration(TokenAt token, TokenAt end) {
    std::vector<std::string_view> names;
    // It may define its struct, and name a template.
    for (int brackets = 0, angles = 0; token != end && (brackets > 0 || !token->is(";")); ++token) {
        if (brackets + angles == 0 && token->kind == Token::Kind::Word && token + 1 != end &&
            (token[1].is("[") || token[1].is(",") || token[1].is(";")))
            names.push_back(token->text);
        brackets += static_cast<int>(token->is("[") || token->is("(") || token->is("{")) -
                    static_cast<int>(token->is("]") || token->is(")") || token->is("}"));
        angles += brackets == 0 ? static_cast<int>(token->is("<")) - static_cast<int>(token->is(">")) : 0;
    }
    return {names, token};
}

}  // namespace

std::string withSharedVariablesNamed(std::string_view source) {
    const std::vector<Token> tokens = codeTokens(source);
    TextEdits edits;
    int depthInFunction = 0;
    for (auto token = tokens.begin(); token != tokens.end(); ++token) {
        if (depthInFunction > 0)
            depthInFunction += static_cast<int>(token->is("{")) - static_cast<int>(token->is("}"));
        else if (token->is("{") && token != tokens.begin() && (token[-1].is(")") || token[-1].is("const")))
            depthInFunction = 1;
        if (!token->is("__shared__") || depthInFunction == 0)
            continue;
        const auto [names, semicolon] = readSharedDeclaration(token, tokens.end());
        if (semicolon == tokens.end())
            break;
        for (const std::string_view name : names)
            edits.insert(
                semicolon->text.end() - source.begin(),
                fmt::format(" [[maybe_unused]] auto* volatile {0}{1} = &{1};", kSharedNamePrefix, name));
    }
    return edits.appliedTo(source);
}

}  // namespace kernellab
