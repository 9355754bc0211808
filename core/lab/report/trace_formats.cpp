#include "core/lab/report/trace_formats.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/experiment/compare/json_parts.h"
#include "core/experiment/trace/lanes.h"
#include "core/experiment/trace/summary.h"
#include "core/runner/protocol/launch_errors.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {

std::string traceAsText(const Trace& trace) {
    constexpr int kMostLines = 200;
    constexpr int kDeepestIndent = 16;
    std::string text;
    std::vector<std::vector<int>> open = foldedChildren(trace, -1);
    std::ranges::reverse(open);
    for (int lines = 0; !open.empty() && lines < kMostLines; ++lines) {
        const std::vector<int> group = std::move(open.back());
        open.pop_back();
        const GridRecord& grid = trace.grids[group[0]];
        text += fmt::format("{:{}}{}({})  {}, line {}", "",
                            2 * std::min(trace.depths[group[0]], kDeepestIndent), launchText(grid),
                            join(trace.argumentsOf(group[0]), ", "), nameOf(streamOf(grid)), grid.where.line);
        text += grid.error != 0  ? fmt::format(", FAILED: {}", errorText(grid.error).name)
                : trace.hasTimes ? fmt::format(", {} from {}", formatNs(grid.end - grid.start, trace),
                                               grid.start == 0 ? "the start" : formatNs(grid.start, trace))
                                 : "";
        text += group.size() > 1 ? fmt::format("  (the first of x {})\n", withCommas(group.size())) : "\n";
        const std::vector<std::vector<int>> children = foldedChildren(trace, group[0]);
        open.insert(open.end(), children.rbegin(), children.rend());
    }
    return text + (open.empty() ? "" : "... --json has the rest.\n") + "\n" + describeTrace(trace) + "\n";
}

Json launchJson(const Trace& trace, int index) {
    const GridRecord& grid = trace.grids[index];
    const auto time = [&trace](std::int64_t ns) { return trace.hasTimes && ns >= 0 ? Json(ns) : Json(); };
    const auto fromDevice = [&grid](const Json& value) { return grid.parent < 0 ? Json() : value; };
    return {{"id", index},
            {"parent", fromDevice(grid.parent)},
            {"kernel", shortName(grid.kernel)},
            {"symbol", grid.kernel},
            {"grid", grid.grid},
            {"block", grid.block},
            {"shared_bytes", grid.sharedBytes},
            {"stream", nameOf(streamOf(grid))},
            {"file", grid.where.file},
            {"line", grid.where.line},
            {"from_block", fromDevice(grid.fromBlock)},
            {"from_thread", fromDevice(grid.fromThread)},
            {"args", trace.argumentsOf(index)},
            {"error", grid.error == 0 ? Json() : Json(errorText(grid.error).name)},
            {"issued_ns", time(grid.issued)},
            {"start_ns", time(grid.start)},
            {"end_ns", time(grid.end)}};
}

std::string toChromeTrace(const Trace& trace) {
    const auto us = [&trace](std::int64_t time) {
        return static_cast<double>(time) / (trace.hasTimes ? 1e3 : 1);
    };
    const Lanes lanes = assignLanes(trace);
    // Slices of one thread must not overlap, so a crowded lane spills into further ones.
    std::map<int, std::vector<std::int64_t>> freeFrom;
    std::vector<int> threads(trace.grids.size());
    std::string events =
        dumpJson({{"ph", "M"},
                  {"pid", 1},
                  {"name", "process_name"},
                  {"args", {{"name", trace.hasTimes ? "GPU" : "CPU simulator: logical order, not time"}}}});
    const auto add = [&events](const Json& event) { events += "," + dumpJson(event); };
    for (const int index : startingOrder(trace)) {
        const GridRecord& grid = trace.grids[index];
        const auto [start, end] = barOf(grid);
        const int depth = lanes.lanes[lanes.laneOf[index]].depth;
        std::vector<std::int64_t>& rows = freeFrom[depth];
        const auto row = static_cast<int>(
            std::ranges::find_if(rows, [begin = start](std::int64_t time) { return time <= begin; }) -
            rows.begin());
        const int thread = threads[index] = depth * 100'000 + row + 1;
        if (row == std::ssize(rows)) {
            rows.emplace_back();
            add({{"ph", "M"},
                 {"pid", 1},
                 {"tid", thread},
                 {"name", "thread_name"},
                 {"args", {{"name", depth == 0 ? "from the host" : fmt::format("depth {}", depth)}}}});
        }
        rows[row] = end;
        add({{"ph", "X"},
             {"pid", 1},
             {"tid", thread},
             {"name", (grid.error == 0 ? "" : "FAILED ") + shortName(grid.kernel)},
             {"cat", nameOf(streamOf(grid))},
             {"ts", us(start)},
             {"dur", us(end - start)},
             {"args", launchJson(trace, index)}});
        if (grid.parent >= 0 && grid.error == 0) {
            add({{"ph", "s"},
                 {"pid", 1},
                 {"tid", threads[grid.parent]},
                 {"name", "launch"},
                 {"cat", "launch"},
                 {"id", index},
                 {"ts", us(grid.issued)}});
            add({{"ph", "f"},
                 {"bp", "e"},
                 {"pid", 1},
                 {"tid", thread},
                 {"name", "launch"},
                 {"cat", "launch"},
                 {"id", index},
                 {"ts", us(start)}});
        }
    }
    return R"({"displayTimeUnit":"ns","traceEvents":[)" + events + "]}\n";
}

}  // namespace kernellab
