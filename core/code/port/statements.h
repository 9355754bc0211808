#pragma once

#include "core/code/cpp/tokens.h"

#include <map>
#include <set>
#include <span>
#include <string>

// Device functions as their author wrote them, before any macro is expanded, so that they can be rewritten in
// place.

namespace kernellab::port {

using Tokens = std::span<const Token>;

struct Statement {
    enum class Kind { Simple, Block, If, For, While, Do, Switch };
    Kind kind{};
    Tokens tokens{};
    Tokens condition{};  // What stands within its parentheses.
    std::vector<Statement> children{};

    bool isLoop() const { return kind == Kind::For || kind == Kind::While || kind == Kind::Do; }
};

struct Function {
    std::string name;
    bool isKernel = false;
    Tokens tokens{};
    Tokens templateParameters{};
    Tokens parameters{};
    Statement body{};
};

struct Variable {
    std::string name;
    std::string type;
    bool isArrayOrReference = false;
    Tokens initializer{};
};

/// Those that are `__global__` or `__device__`, and have a body.
std::vector<Function> deviceFunctionsIn(Tokens tokens);

/// Nothing unless the tokens are a declaration.
std::vector<Variable> variablesDeclaredBy(Tokens tokens);

/// Splits at the separators that stand outside all brackets. With `inTypes`, < and > are brackets too.
std::vector<Tokens> splitAt(Tokens tokens, std::string_view separator, bool inTypes = false);

bool mentions(Tokens tokens, std::string_view word);

/// From the first token to the last, with the comments between.
std::string_view textOf(Tokens tokens);

}  // namespace kernellab::port
