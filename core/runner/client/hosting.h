#pragma once

#include "core/base/text/result.h"
#include "core/runner/protocol/hosted.h"

#include <functional>
#include <stop_token>

namespace kernellab {

constexpr std::uint64_t kMaxProgramOutputBytes = 64 << 20;

using OutputSink = std::function<void(const ProgramOutput&)>;

/// Runs a user's program on this machine, for the lab or for a remote runner.
Result<ProgramEnd> hostProgram(const ProgramStart& start, const OutputSink& sink,
                               const std::stop_token& stop = {});

}  // namespace kernellab
