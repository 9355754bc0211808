#include "core/code/port/waits.h"

#include "core/base/text/strings.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

namespace kernellab::port {
namespace {

using Kind = Statement::Kind;

bool isBarrier(std::string_view word) {
    return word.starts_with("__syncthreads") || word.starts_with("__shfl") || word.starts_with("__ballot") ||
           (word.starts_with("__") && word.ends_with("_sync")) || word == "__syncwarp" || word == "__any" ||
           word == "__all" || word == "sync" || word == "this_thread_block";
}

bool isThreadBuiltIn(std::string_view word) {
    return word == "threadIdx" || word == "blockIdx" || word == "blockDim" || word == "gridDim";
}

/// `if (call() != cudaSuccess) ...`
bool testsForFailure(const Statement& statement) {
    std::string shape;
    for (const Token& token : statement.condition)
        shape += token.is("cudaSuccess") ? "S" : token.kind == Token::Kind::Word ? "F" : token.text;
    return statement.kind == Kind::If && statement.children.size() == 1 &&
           (shape == "F()!=S" || shape == "S!=F()" || shape == "F()");
}

/// `CHECK(call(...));` or `call(...);`, or a test of the call's result.
bool onlyCalls(const Statement& statement, const std::function<bool(std::string_view)>& isWanted) {
    const Tokens tokens = testsForFailure(statement) ? statement.condition : statement.tokens;
    const bool isCall = statement.kind == Kind::Simple && tokens.size() > 3 && tokens[1].is("(");
    if (!isCall && !testsForFailure(statement))
        return false;
    const auto found = std::ranges::find_if(tokens, isWanted, &Token::text);
    // A macro that checks takes the call alone, or a message after it.
    return found != tokens.end() &&
           (!isCall || found == tokens.begin() || (found == tokens.begin() + 2 && !tokens[0].is("printf")));
}

bool mustStay(const Statement& statement) {
    const auto isOfLauncher = [](std::string_view word) {
        return word == "cudaStreamDestroy" || word == "cudaEventDestroy" || word == "cudaGetLastError" ||
               word == "cudaPeekAtLastError";
    };
    return onlyCalls(statement, isOfLauncher) ||
           (statement.kind == Kind::Simple && statement.tokens.size() > 4 &&
            isOfLauncher(statement.tokens[statement.tokens.size() - 4].text));
}

bool isBareReturn(const Statement& statement) {
    return statement.tokens.size() == 2 && statement.tokens[0].is("return");
}

bool matters(const Statement& statement) {
    if (statement.kind == Kind::Block ||
        (statement.kind == Kind::If && !mustStay(statement) && !doesNothingButWait(statement) &&
         !mentions(statement.condition, "(") && !mentions(statement.condition, "+") &&
         !mentions(statement.condition, "-")))
        return std::ranges::any_of(statement.children, matters);
    const bool isLoneBarrier = statement.tokens.size() == 4 && isBarrier(statement.tokens[0].text);
    return statement.tokens.size() > 1 && !isLoneBarrier && !isBareReturn(statement) &&
           !mustStay(statement) && !doesNothingButWait(statement);
}

class WaitFinder {
public:
    WaitFinder(const Survey& survey, const SourceFile& source) : survey_(survey), source_(source) {}

    Result<std::vector<Wait>> find() && {
        for (const Function& function : survey_.ofHeaders)
            if (std::ranges::any_of(survey_.wordsOf(function.body.tokens), isWaitFunction))
                return fail(
                    "device-sync-removed"_id,
                    fmt::format("{} waits in a header, and only the first file is rewritten.", function.name),
                    {source_.name});
        for (const Function& function : survey_.functions) {
            function_ = &function;
            KL_CHECK(visit(function.body));
        }
        return std::move(waits_);
    }

private:
    Failure refuse(const Token& at, const std::string& why) const {
        return fail("device-sync-removed"_id, why, {source_.name, at.line});
    }

    Status visit(const Statement& statement) {
        path_.push_back(&statement);
        for (const Token& token : statement.kind == Kind::Simple ? statement.tokens : statement.condition)
            if (token.kind == Token::Kind::Word &&
                (isWaitFunction(token.text) || survey_.hidesWait(token.text)))
                KL_CHECK(take(token));
        for (const Statement& child : statement.children)
            KL_CHECK(visit(child));
        path_.pop_back();
        return {};
    }

    Status take(const Token& call) {
        if (survey_.isMacro(call.text))
            return refuse(call, fmt::format("The wait is hidden in the macro {}.", call.text));
        Wait wait{.function = function_, .call = &call, .path = path_};
        const bool codeFollows = findPieces(wait);
        const bool isDirect = isWaitFunction(call.text);
        const Statement& statement = wait.statement();
        const bool isAssigned = statement.kind == Kind::Simple && &call > statement.tokens.data() &&
                                (&call - 1)->is("=") && &call + 3 == &statement.tokens.back();
        const bool isReturned = statement.tokens.size() == 5 && statement.tokens[0].is("return");
        const bool isAlone = isDirect ? doesNothingButWait(statement) || isAssigned || isReturned
                                      : statement.kind == Kind::Simple && &call == statement.tokens.data();
        if (!isAlone)
            return refuse(call, "The wait is part of a larger expression. Give it a statement of its own.");
        if (codeFollows && (!isDirect || !function_->isKernel))
            return refuse(call,
                          fmt::format("Code follows a wait in the device function {}, and only a kernel can "
                                      "go on in a tail launch. Move the wait into the kernel.",
                                      isDirect ? function_->name : std::string(call.text)));
        if (codeFollows)
            KL_CHECK(checkAndPass(wait));
        else
            wait.pieces.clear();
        if (isDirect)
            waits_.push_back(std::move(wait));
        return {};
    }

    /// Whether any of them matters.
    static bool findPieces(Wait& wait) {
        bool codeFollows = false;
        for (std::size_t level = wait.path.size() - 1; level-- > 0;) {
            const Statement& outer = *wait.path[level];
            if (outer.isLoop()) {
                wait.pieces.push_back({.loop = &outer});
                codeFollows = true;
            }
            if (outer.kind != Kind::Block)
                continue;
            std::span<const Statement> rest(wait.path[level + 1] + 1,
                                            outer.children.data() + outer.children.size());
            if (level + 2 == wait.path.size()) {
                wait.staying = {rest.begin(), std::ranges::find_if_not(rest, mustStay)};
                rest = rest.subspan(wait.staying.size());
            }
            const auto end = std::ranges::find_if(rest, isBareReturn);
            codeFollows |= std::any_of(rest.begin(), end, matters);
            if (end != rest.begin())
                wait.pieces.push_back({.statements = {rest.begin(), end}});
            if (end != rest.end())
                break;
        }
        return codeFollows;
    }

    std::vector<Variable> variablesInScope(const Wait& wait) const {
        std::vector<Variable> variables;
        const auto add = [&variables](Tokens tokens) {
            std::ranges::move(variablesDeclaredBy(tokens), std::back_inserter(variables));
        };
        for (const Tokens parameter : splitAt(function_->parameters, ",", true))
            add(parameter);
        for (Variable& parameter : variables)
            if (std::exchange(parameter.isArrayOrReference, false))
                parameter.type +=
                    std::ranges::count(parameter.initializer, "[", &Token::text) == 1 ? "*" : " auto";
        for (std::size_t level = 0; level + 1 < wait.path.size(); ++level) {
            const Statement& outer = *wait.path[level];
            if (outer.kind != Kind::Block && mentions(outer.condition, "="))
                add(splitAt(outer.condition, ";")[0]);
            const Statement* end =
                wait.path[level + 1] + (level + 2 == wait.path.size() ? 1 + wait.staying.size() : 0);
            for (const Statement* earlier = outer.children.data();
                 outer.kind == Kind::Block && earlier != end; ++earlier)
                if (earlier->kind == Kind::Simple)
                    add(earlier->tokens);
        }
        return variables;
    }

    /// Those that may hold an address of the thread's or the block's own memory.
    Words findBorrowers(const std::vector<Variable>& variables) const {
        const auto variableNamed = [&variables](std::string_view name) {
            return std::ranges::find(variables, name, &Variable::name);
        };
        Words borrowers;
        const Tokens tokens = function_->body.tokens;
        std::string_view target;
        for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
            const Token& token = tokens[at];
            if (token.is(";") || token.is("{") || token.is("}"))
                target = token.is("{") && tokens[at - 1].is("=") ? target : std::string_view();
            if (token.is("=") && tokens[at - 1].kind == Token::Kind::Word && !tokens[at + 1].is("="))
                target = at > 3 && tokens[at - 2].is(".") ? tokens[at - 3].text : tokens[at - 1].text;
            const auto variable = variableNamed(token.text);
            const bool isArray = survey_.sharedNames.contains(token.text) ||
                                 (variable != variables.end() && variable->isArrayOrReference) ||
                                 borrowers.contains(token.text);
            const bool isFollowed = tokens[at + 1].is("[") || tokens[at + 1].is("->");
            const bool isAddressed =
                tokens[at - 1].is("&") && (tokens[at - 2].is("=") || tokens[at - 2].is(")") ||
                                           tokens[at - 2].is("{") || tokens[at - 2].is(","));
            if (!target.empty() && (isAddressed ? isArray || (variable != variables.end() && !isFollowed)
                                                : isArray && !isFollowed && !tokens[at - 1].is("*")))
                borrowers.insert(target);
        }
        return borrowers;
    }

    Status checkWords(const Wait& wait, const Words& words) const {
        const Token& at = *wait.call;
        const Words called = survey_.wordsCalledBy(words);
        for (const Words* group : {&words, &called}) {
            if (const auto barrier = std::ranges::find_if(*group, isBarrier); barrier != group->end())
                return refuse(
                    at, fmt::format(
                            "After the wait, the threads of the block meet at {}. Save their variables and "
                            "shared memory on the heap, and let one thread tail-launch a block that goes on.",
                            *barrier));
            for (const std::string_view name : survey_.sharedNames)
                if (group->contains(name))
                    return refuse(at, fmt::format("The shared variable {} is used after the wait, but ends "
                                                  "with its block. Copy it to the heap.",
                                                  name));
        }
        if (const auto builtIn = std::ranges::find_if(called, isThreadBuiltIn); builtIn != called.end())
            return refuse(at, fmt::format("A function that is called after the wait reads {}, which a tail "
                                          "launch changes. Pass it as an argument.",
                                          *builtIn));
        const Words all = survey_.wordsOf(function_->body.tokens);
        if (all.contains("volatile") || all.contains("atomicCAS") || all.contains("goto"))
            return refuse(at, "The kernel uses volatile, atomicCAS or goto, so other threads may wait for "
                              "what follows, or jump past it.");
        for (const char* directive : {"#if", "#else", "#define", "typedef ", "using "})
            if (contains(textOf(function_->body.tokens), directive))
                return refuse(at,
                              fmt::format("The kernel's body has {}, which its later part cannot take along.",
                                          trim(directive)));
        if (mentions(function_->templateParameters, "=") || mentions(function_->templateParameters, "."))
            return refuse(at, "The kernel's template has default or variadic parameters.");
        return {};
    }

    Status checkControlFlow(const Wait& wait) const {
        const auto loops = std::ranges::count_if(wait.path, &Statement::isLoop);
        for (const Statement* outer : wait.path) {
            if (outer->kind == Kind::Switch)
                return refuse(*wait.call, "The wait stands in a switch.");
            if (outer->isLoop() &&
                (mentions(outer->tokens, "continue") || (loops > 1 && mentions(outer->tokens, "break"))))
                return refuse(*wait.call,
                              "The loop around the wait has a continue, or a break in nested loops.");
            if (outer->kind == Kind::For && splitAt(outer->condition, ";").size() != 3)
                return refuse(*wait.call, "The wait stands in a range-based for. Loop over an index.");
        }
        return {};
    }

    Status checkAndPass(Wait& wait) const {
        Words words;
        for (const Wait::Piece& piece : wait.pieces) {
            for (const Statement& statement : piece.statements)
                words.merge(survey_.wordsOf(statement.tokens));
            if (piece.loop)
                words.merge(survey_.wordsOf(piece.loop->tokens));
        }
        KL_CHECK(checkWords(wait, words));
        KL_CHECK(checkControlFlow(wait));
        const std::vector<Variable> variables = variablesInScope(wait);
        const Words borrowers = findBorrowers(variables);
        for (const Variable& variable : variables) {
            if (!isNeeded(variable, wait))
                continue;
            const auto hasInType = [tokens = tokenize(variable.type)](std::string_view word) {
                return mentions(tokens, word);
            };
            if (variable.isArrayOrReference || borrowers.contains(variable.name))
                return refuse(*wait.call,
                              fmt::format("{} is used after the wait, but is, or points into, memory that "
                                          "ends with the thread. Put that on the heap.",
                                          variable.name));
            if (hasInType("cudaStream_t") || hasInType("cudaEvent_t"))
                return refuse(*wait.call, fmt::format("{} is used after the wait, but a stream or an event "
                                                      "ends with its grid. Destroy it right after the wait.",
                                                      variable.name));
            if (hasInType("auto") || hasInType("static") || hasInType("constexpr") ||
                std::ranges::count(variables, variable.name, &Variable::name) > 1)
                return refuse(*wait.call,
                              fmt::format("{} is used after the wait, and must become a parameter. Give it a "
                                          "plain type, and a name of its own.",
                                          variable.name));
            wait.passed.push_back(variable);
        }
        for (const std::string_view word : words)
            if (isThreadBuiltIn(word))
                wait.passed.push_back(
                    {std::string(word), word.ends_with("Idx") ? "const uint3" : "const dim3"});
        return {};
    }

    /// A variable of a loop's body is made anew in the next turn, so only the rest of this turn needs the old
    /// one.
    bool isNeeded(const Variable& variable, const Wait& wait) const {
        const Token* declared = variable.initializer.data() - 1;
        for (const Wait::Piece& piece : wait.pieces) {
            const Tokens body = piece.loop ? piece.loop->children[0].tokens : Tokens();
            if (!body.empty() && declared >= body.data() && declared <= &body.back())
                return false;
            if (piece.loop && survey_.wordsOf(piece.loop->tokens).contains(variable.name))
                return true;
            for (const Statement& statement : piece.statements)
                if (survey_.wordsOf(statement.tokens).contains(variable.name))
                    return true;
        }
        return false;
    }

    const Survey& survey_;
    const SourceFile& source_;
    const Function* function_ = nullptr;
    std::vector<const Statement*> path_;
    std::vector<Wait> waits_;
};

}  // namespace

bool doesNothingButWait(const Statement& statement) {
    return onlyCalls(statement, isWaitFunction);
}

Result<std::vector<Wait>> findWaits(const Survey& survey, const SourceFile& source) {
    return WaitFinder(survey, source).find();
}

}  // namespace kernellab::port
