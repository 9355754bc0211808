#pragma once

#include "core/experiment/trace/trace.h"
#include "core/runner/protocol/work.h"

namespace kernellab {

struct TraceSummary {
    std::uint64_t grids = 0;  // That ran.
    std::uint64_t failed = 0;
    int depth = 0;
    std::uint64_t medianThreads = 0;  // Of a child.
    /// From the first device launch to the last child's end under each of the host's launches, the share of
    /// time in which no child ran.
    std::optional<double> waitingShare{};
    bool childrenAreTooSmall = false;
};

TraceSummary summarize(const Trace& trace);

/// A sentence or two.
std::string describeTrace(const Trace& trace);

/// When a grid was allowed to start and why, for someone who is learning.
std::string explainStart(const Trace& trace, int grid);

/// "fill<<<4, 256>>>"
std::string launchText(const GridRecord& grid);

/// "7.2 µs", with no digit finer than the timer's step, or "under 1.0 µs" for less than that step.
std::string formatNs(std::int64_t ns, const Trace& trace);

/// For each kernel that the host launched, the nanoseconds from its starts to its descendants' ends, in all.
std::vector<std::pair<std::string, std::int64_t>> timeByHostKernel(const Trace& trace);

/// By line.
std::map<int, std::uint64_t> launchCounts(const Trace& trace, const std::string& file);

}  // namespace kernellab
