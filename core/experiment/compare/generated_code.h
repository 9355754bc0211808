#pragma once

#include "core/experiment/compare/loop_parameter.h"

namespace kernellab {

/// A file of resources/strategies. Some are written once for each launch of the step that needs them.
struct CodePiece {
    std::string name;
    int launch = 0;

    bool operator==(const CodePiece&) const = default;
};

/// What code is generated for.
struct CodeSubject {
    const Program& program;
    const Loop& loop;
    const std::vector<BufferSpec>& buffers;
    const LoopParameter& parameter;
};

/// The #undef lines that keep a user's `#define steps 100` out of generated code. They spare `usersWords`.
std::string undefineClashes(const Program& program, const std::string& generated,
                            const std::string& usersWords);

/// CUDA C++ to append to the file that defines the step's first kernel: what all pieces need, and then
/// those, each once. Grids and fixed arguments are not in it.
std::string generateCode(const CodeSubject& subject, const std::vector<CodePiece>& pieces);

}  // namespace kernellab
