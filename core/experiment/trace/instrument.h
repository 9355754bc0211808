#pragma once

#include "core/compiler/program/program.h"

namespace kernellab {

/// A program whose device launches report on themselves. It is never shown or timed.
struct Instrumented {
    struct Site {
        Location where;
        std::string child;  // Empty if it is launched through a pointer.
    };

    std::shared_ptr<const Program> program;
    std::vector<Site> sites;
    std::vector<std::string> kernels{};  // By the numbers in the records, or in the order of their counts.
    std::optional<std::size_t> hostLaunches{};    // Set if it traces.
    std::optional<std::size_t> firstGridCount{};  // Among the failure counts.
};

bool launchesChildren(const Program& program);

/// Adds to each launch only a count of its failures.
Result<Instrumented> withFailureCounts(const Program& program);

/// Also counts each kernel's grids.
Result<Instrumented> withGridCounts(const Program& program);

/// Instead records every grid. Each kernel gets a last parameter, the index of its record; the first
/// `hostLaunches` are the host's.
Result<Instrumented> withTracing(const Program& program, std::size_t hostLaunches);

/// Where that parameter goes, after the kernel's own.
std::uint32_t recordParameterOffset(std::size_t parameterBytes);

}  // namespace kernellab
