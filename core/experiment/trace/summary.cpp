#include "core/experiment/trace/summary.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/runner/protocol/launch_errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace kernellab {

namespace {

std::string extentText(const Dim3& extent) {
    return extent[1] == 1 && extent[2] == 1 ? std::to_string(extent[0]) : describe(extent);
}

/// How many children may run at once, going by their streams alone.
std::size_t countStreams(const Trace& trace) {
    std::set<std::tuple<int, std::uint64_t, Dim3, Dim3, std::size_t>> streams;
    std::map<int, std::size_t> byDepth;
    for (std::size_t i = 0; i < trace.grids.size(); ++i) {
        const GridRecord& grid = trace.grids[i];
        const StreamKind kind = streamOf(grid);
        const bool isOfBlock = kind == StreamKind::Null || kind == StreamKind::PerThread;
        if (grid.parent >= 0 && grid.error == 0 && kind != StreamKind::Tail &&
            streams
                .emplace(trace.depths[i] == 1 ? -1 : grid.parent, grid.stream,
                         isOfBlock ? grid.fromBlock : Dim3(),
                         kind == StreamKind::PerThread ? grid.fromThread : Dim3(),
                         kind == StreamKind::FireAndForget ? i : 0)
                .second)
            ++byDepth[trace.depths[i]];
    }
    std::size_t most = 1;
    for (const auto& [depth, count] : byDepth)
        most = std::max(most, count);
    return most;
}

}  // namespace

TraceSummary summarize(const Trace& trace) {
    constexpr std::size_t kEnoughChildren = 8;
    constexpr double kFewThreads = 1024;
    constexpr std::int64_t kLongerThanLaunchesNs = 20'000;
    TraceSummary summary;
    std::vector<std::uint64_t> threads;
    // What the host does between its own launches is no waiting, so each of them is counted by itself.
    std::vector<std::tuple<std::int64_t, std::int64_t, std::size_t>> running;
    std::vector<std::size_t> rootOf(trace.grids.size());
    std::vector<std::int64_t> firstIssueUnder(trace.grids.size(), INT64_MAX);
    for (std::size_t i = 0; i < trace.grids.size(); ++i) {
        const GridRecord& grid = trace.grids[i];
        ++(grid.error == 0 ? summary.grids : summary.failed);
        const std::size_t root = rootOf[i] = grid.parent < 0 ? i : rootOf[grid.parent];
        if (grid.error != 0 || grid.parent < 0)
            continue;
        summary.depth = std::max(summary.depth, trace.depths[i]);
        threads.push_back(volume(grid.grid) * volume(grid.block));
        running.emplace_back(grid.start, grid.end, root);
        firstIssueUnder[root] = std::min(firstIssueUnder[root], grid.issued);
    }
    if (threads.empty())
        return summary;
    std::ranges::sort(threads);
    summary.medianThreads = threads[threads.size() / 2];
    std::ranges::sort(running);
    std::int64_t idle = 0;
    std::int64_t worked = 0;
    std::int64_t busy = 0;
    std::int64_t now = INT64_MIN;
    for (const auto& [start, end, root] : running) {
        idle += std::max<std::int64_t>(0, start - std::max(now, firstIssueUnder[root]));
        worked += end - start;
        busy += std::max<std::int64_t>(0, end - std::max(now, start));
        now = std::max(now, end);
    }
    if (trace.hasTimes && idle + busy > 0)
        summary.waitingShare = static_cast<double>(idle) / static_cast<double>(idle + busy);

    busy = std::max<std::int64_t>(1, busy);
    const double sideBySide = trace.hasTimes ? static_cast<double>(worked) / static_cast<double>(busy)
                                             : static_cast<double>(countStreams(trace));
    const bool runLong = trace.hasTimes && worked / std::ssize(running) > kLongerThanLaunchesNs;
    const bool fillLittle =
        static_cast<double>(summary.medianThreads) * sideBySide < kFewThreads && sideBySide < kEnoughChildren;
    summary.childrenAreTooSmall =
        threads.size() >= kEnoughChildren && !runLong && (fillLittle || summary.waitingShare > 0.5);
    return summary;
}

std::string describeTrace(const Trace& trace) {
    const TraceSummary summary = summarize(trace);
    std::string text = counted(summary.grids, "grid");
    if (summary.depth > 0)
        text += fmt::format(", {} deep; a typical child has {}", counted(summary.depth, "level"),
                            counted(summary.medianThreads, "thread"));
    text +=
        summary.failed > 0 ? fmt::format(". {} failed.", counted(summary.failed, "launch", "launches")) : ".";
    if (trace.dropped > 0)
        text += fmt::format(" {} more did not fit in the trace, which holds {}.", withCommas(trace.dropped),
                            withCommas(kMaxTracedGrids));
    if (summary.waitingShare)
        text += fmt::format(" {:.0f} % of the children's time was spent waiting for launches.",
                            *summary.waitingShare * 100);
    if (summary.childrenAreTooSmall)
        text += fmt::format(" The children {} too small to pay for their launch: give each more work, do "
                            "it in the parent, or let Compare merge them.",
                            trace.hasTimes ? "are" : "have few threads and take turns, so they may be");
    return text;
}

std::string explainStart(const Trace& trace, int index) {
    const GridRecord& grid = trace.grids[index];
    const std::string name = shortName(grid.kernel);
    if (grid.parent < 0)
        return fmt::format("The host launches {}. It counts as done only when all its descendants are.",
                           name);
    const std::string parent = shortName(trace.grids[grid.parent].kernel);
    if (grid.error != 0)
        return fmt::format("{} tries to launch {}, and gets {}. It never runs, and the host is not told.",
                           parent, name, errorText(grid.error).name);
    switch (streamOf(grid)) {
    case StreamKind::Tail:
        return fmt::format("{} is a tail launch: it starts only now that {} and all its other children are "
                           "done, and sees what they wrote.",
                           name, parent);
    case StreamKind::FireAndForget:
        return fmt::format("{} is fire-and-forget: it waits for nothing, and may run before, beside or after "
                           "{}'s other children.",
                           name, parent);
    case StreamKind::Null:
        return fmt::format("{} is in the NULL stream: it waits for the earlier launches of the same block of "
                           "{}, but not for {} to end.",
                           name, parent, parent);
    default:
        return fmt::format("{} is in a stream of its own: it waits for that stream's earlier work and "
                           "events, and for nothing else.",
                           name);
    }
}

std::string launchText(const GridRecord& grid) {
    return fmt::format("{}<<<{}, {}{}>>>", grid.kernel.empty() ? "?" : shortName(grid.kernel),
                       extentText(grid.grid), extentText(grid.block),
                       grid.sharedBytes == 0 ? "" : fmt::format(", {}", grid.sharedBytes));
}

std::string formatNs(std::int64_t ns, const Trace& trace) {
    const std::int64_t step = trace.timerStepNs;
    if (ns < step)
        return fmt::format("under {:.2g} µs", static_cast<double>(step) / 1e3);
    const double unit = ns >= 10'000'000 ? 1e6 : 1e3;
    const double value = static_cast<double>(ns) / unit;
    int decimals = 0;
    // A step of 1,024 ns still tells whole microseconds.
    while (decimals < 2 && value * std::pow(10, decimals) < 100 &&
           unit / std::pow(10, decimals + 1) >= 0.95 * static_cast<double>(step))
        ++decimals;
    return fmt::format("{:.{}f} {}", value, decimals, unit == 1e6 ? "ms" : "µs");
}

std::vector<std::pair<std::string, std::int64_t>> timeByHostKernel(const Trace& trace) {
    std::vector<std::int64_t> ends(trace.grids.size());
    for (std::size_t i = trace.grids.size(); i-- > 0;) {
        ends[i] = std::max(ends[i], trace.grids[i].end);
        if (const int parent = trace.grids[i].parent; parent >= 0)
            ends[parent] = std::max(ends[parent], ends[i]);
    }
    std::vector<std::pair<std::string, std::int64_t>> times;
    for (const int index : trace.childrenOf(-1)) {
        const GridRecord& grid = trace.grids[index];
        auto time = std::ranges::find(times, grid.kernel, [](const auto& entry) { return entry.first; });
        if (time == times.end())
            time = times.insert(time, {grid.kernel, 0});
        time->second += ends[index] - grid.start;
    }
    return times;
}

std::map<int, std::uint64_t> launchCounts(const Trace& trace, const std::string& file) {
    std::map<int, std::uint64_t> counts;
    for (const GridRecord& grid : trace.grids)
        if (grid.parent >= 0 && grid.where.file == file)
            ++counts[grid.where.line];
    return counts;
}

}  // namespace kernellab
