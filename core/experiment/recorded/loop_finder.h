#pragma once

#include "core/compiler/program/program.h"
#include "core/runner/protocol/hosted.h"

namespace kernellab {

/// A stretch of a recording that is one step, repeated.
struct FoundLoop {
    std::size_t first = 0;
    std::size_t launches = 0;  // Of a step.
    std::size_t steps = 0;
    std::vector<std::vector<int>> rotations{};
    std::vector<int> zero{};
    /// By launch and parameter: what an integer grows by in each step.
    std::map<std::pair<std::size_t, std::size_t>, std::int64_t> slopes{};
};

/// The longest, if it has at least three steps and no fewer launches than those that follow it.
std::optional<FoundLoop> findLoop(const Recording& recording, const Program& program);

}  // namespace kernellab
