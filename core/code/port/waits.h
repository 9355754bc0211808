#pragma once

#include "core/base/text/result.h"
#include "core/code/port/survey.h"

namespace kernellab::port {

/// A place where a device function waits for its children, and what its thread does afterwards.
struct Wait {
    /// Statements that follow it, or a loop that goes on.
    struct Piece {
        std::span<const Statement> statements{};
        const Statement* loop = nullptr;
    };

    const Function* function = nullptr;
    const Token* call = nullptr;
    std::vector<const Statement*> path{};  // From the function's body to the statement that waits.
    std::span<const Statement> staying{};  // What follows at once, and must stay in the thread that launched.
    std::vector<Piece> pieces{};           // Empty if nothing that matters follows.
    std::vector<Variable> passed{};        // What the pieces need.

    const Statement& statement() const { return *path.back(); }
};

/// The waits of the source in order. Fails at the first that a tail launch cannot safely replace.
Result<std::vector<Wait>> findWaits(const Survey& survey, const SourceFile& source);

/// Whether the statement is only the call, or a test of its result.
bool doesNothingButWait(const Statement& statement);

}  // namespace kernellab::port
