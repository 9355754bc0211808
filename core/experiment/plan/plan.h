#pragma once

#include "core/compiler/program/program.h"
#include "core/experiment/block/params.h"
#include "core/runner/protocol/schedule.h"

namespace kernellab {

/// What Compare takes as the result of a [[launch]] list or a loop.
struct Compared {
    std::optional<std::vector<int>> outputs{};  // Nothing if all is compared.
    double tolerance = 0;
};

struct Loop {
    std::vector<Launch> launches;          // Of one step.
    std::vector<std::string> kernelNames;  // Of those, as C++ can name them from global scope.
    Repetition repeat;
    std::string untilLimit;  // As it is written.
    Compared compared;

    const Location& where() const { return launches[0].where; }
    /// Step by step, with the host's own fills and copies between them.
    Schedule onHost() const { return {.drive = Drive::HostSync, .launches = launches, .repeat = repeat}; }
};

/// An experiment with every number worked out, and every launch checked against its kernel.
struct Plan {
    Params params;
    std::vector<BufferSpec> buffers;
    std::vector<Launch> setup;
    std::vector<Launch> launches;
    Compared compared;
    std::optional<Loop> loop;
    Limits limits;
    std::vector<Check> checks;
    Findings warnings;  // About the data files that were read.

    std::optional<int> findBuffer(std::string_view name) const;
    std::vector<std::string> bufferNames() const;
};

/// What a plan is made from.
struct PlanInputs {
    const Experiment& experiment;
    const Program& program;
    bool readDataFiles = true;  // Checking a file as the user types leaves large data alone.
};

Result<std::vector<Launch>> planLaunches(const std::vector<const Setting*>& tables, const PlanInputs& inputs,
                                         const Plan& plan);

Result<Plan> makePlan(const PlanInputs& inputs, const Params& params);

}  // namespace kernellab
