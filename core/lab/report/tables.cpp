#include "core/lab/report/tables.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/experiment/compare/sweep.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

template <class T>
std::string numberOrBlank(const std::optional<T>& value) {
    return value ? std::to_string(*value) : "";
}

std::vector<std::string> symbolCells(const Symbol& symbol) {
    std::vector<std::string> children(symbol.launches.size());
    std::ranges::transform(symbol.launches, children.begin(), shortName);
    const bool dropped = symbol.afterLink == SymbolState::Absent;
    const Resources& resources = symbol.resources;
    return {shortName(symbol.name),
            std::string(nameOf(symbol.kind)),
            std::string(nameOf(symbol.beforeLink)),
            dropped ? "-" : std::string(nameOf(symbol.afterLink)),
            symbol.kind == SymbolKind::Variable ? ""
            : symbol.hostCanLaunch()            ? "yes"
                                                : "no",
            join(children, ", "),
            numberOrBlank(resources.registers),
            resources.stackIsUnbounded ? "recursive" : numberOrBlank(resources.stackBytes),
            numberOrBlank(resources.sharedBytes),
            numberOrBlank(symbol.size),
            symbol.beforeLink == SymbolState::Undefined && symbol.where.line == 0
                ? ""
                : describe(symbol.parameters),
            symbol.name};
}

std::string gapsCell(const Comparison& comparison, const Row& row) {
    const auto kernelUs = kernelUsAt(comparison, row);
    if (!kernelUs || !row.summary())
        return {};
    return row.summary()->median > *kernelUs ? formatUs(row.summary()->median - *kernelUs) : "none";
}

std::string setupCell(const Comparison& comparison, const Row& row) {
    if (!row.setupUs || row.samplesUs.empty())
        return {};
    const auto repeats = repeatsToPayBack(comparison, row);
    return fmt::format("{} ms, {}", formatUs(*row.setupUs / 1000),
                       repeats ? "repaid in " + counted(*repeats, "run") : "never repaid");
}

}  // namespace

bool Table::isBlank(std::size_t column) const {
    return std::ranges::all_of(rows, [column](const auto& row) { return row[column].empty(); });
}

std::string Table::text() const {
    std::vector<std::string> lines(rows.size() + 1);
    for (std::size_t c = 0; c < columns.size(); ++c) {
        int width = 0;
        for (const auto& row : rows)
            width = std::max(width, countCharacters(row[c]));
        for (std::size_t r = 0; width > 0 && r < lines.size(); ++r) {
            const std::string& cell = r == 0 ? columns[c].title : rows[r - 1][c];
            const std::string padding(
                std::max(width, countCharacters(columns[c].title)) - countCharacters(cell), ' ');
            lines[r] += (columns[c].isNumeric ? padding + cell : cell + padding) + "  ";
        }
    }
    for (std::string& line : lines)
        line.erase(line.find_last_not_of(' ') + 1);
    return rows.empty() ? "" : join(lines, "\n") + "\n";
}

Table symbolTable(const std::vector<Symbol>& symbols) {
    Table table{{{"Name", "The demangled name, as the source has it."},
                 {"Kind", "Only a kernel can be launched. A function can only be called from device code."},
                 {"Before link", "The symbol's state in the compiled files."},
                 {"After link", "Resolved: supplied by cudadevrt or another file. Left to driver: filled in "
                                "at load. A dash: dropped or not linked."},
                 {"Host launch", "Whether the host can look it up and launch it."},
                 {"Launches", "The kernels that it launches, itself or through the functions that it calls."},
                 {"Registers", "Registers a thread, after linking.", true},
                 {"Stack", "Bytes of stack a thread.", true},
                 {"Shared", "Bytes of static shared memory a block.", true},
                 {"Size", "Bytes of code or data.", true},
                 {"Parameters", "The parameters, in order."},
                 {"Symbol", "The name in the cubin, which cuModuleGetFunction takes."}}};
    std::ranges::transform(symbols, std::back_inserter(table.rows), symbolCells);
    return table;
}

Table imageTable(const Inspection& binary) {
    Table table{{{"Image", "", true},
                 {"Kind", ""},
                 {"Arch", ""},
                 {"Linked", "Whether it has all that its kernels call."},
                 {"Kernels", "", true},
                 {"Bytes", "Unpacked.", true},
                 {"Member", "Of the archive."}}};
    for (const Inspection::Image& image : binary.images)
        table.rows.push_back({std::to_string(table.rows.size()), std::string(nameOf(image.stored.kind)),
                              image.stored.arch.name(), image.isLinked ? "yes" : "no",
                              std::to_string(image.kernels), std::to_string(image.stored.bytes),
                              image.stored.member});
    return table;
}

Table changeTable(const Versus& versus) {
    Table table{{{"Function", ""},
                 {"Registers", "A thread, after linking.", true},
                 {"Stack", "Bytes a thread.", true},
                 {"Spills", "Bytes that are stored to the stack for lack of registers.", true},
                 {"Instructions", "Without padding.", true}}};
    for (const Versus::Change& change : versus.changes) {
        table.rows.push_back({change.function});
        for (const auto figure : {&Versus::Figures::registers, &Versus::Figures::stackBytes,
                                  &Versus::Figures::spillBytes, &Versus::Figures::instructions}) {
            const auto& left = change.left.*figure;
            const auto& right = change.right.*figure;
            const auto text = [](const std::optional<std::int64_t>& value) {
                return value ? std::to_string(*value) : "none";
            };
            table.rows.back().push_back(
                !left && !right ? ""
                : left == right ? text(left)
                                : text(left) + " → " + text(right) +
                                      (left && right ? fmt::format(" ({:+})", *right - *left) : ""));
        }
    }
    return table;
}

Table occupancyTable(const std::vector<Occupancy>& curve) {
    Table table{{{"Block", "", true}, {"Blocks", "", true}, {"Occupancy", "", true}, {"Limit", ""}}};
    for (const Occupancy& point : curve)
        table.rows.push_back({std::to_string(point.blockSize), std::to_string(point.blocks),
                              fmt::format("{:.0f} %", point.share * 100), point.limit});
    return table;
}

Table comparisonTable(const Comparison& comparison) {
    Table table{
        {{"Strategy", "The way of looping."},
         {"At", "The swept params."},
         {"Output", "Compared with the output of host-sync, from the same inputs."},
         {"µs a step", "The median of the wall-clock time, divided by the steps.", true},
         {"In gaps",
          "The µs a step that are left when the kernels' own times are taken off. None where kernels "
          "overlap, or run faster than by themselves.",
          true},
         {"Steps", "How many steps it ran.", true},
         {"Noise", "The samples' spread, relative to the median.", true},
         {"GPU µs", "The same, between two events on the GPU.", true},
         {"Samples", "How often all of it was timed.", true},
         {"Set-up", "The median time to build the graphs, which the samples leave out, and the runs of the "
                    "loop that repay it."},
         {"Host launches", "Kernels or graphs that the host launched, in all.", true},
         {"Host waits", "How often the host waited for the GPU.", true},
         {"Device launches", "Grids that kernels launched.", true},
         {"Why", "Why the strategy is not ranked, or what the lab chose for it."}}};
    if (!comparison.isOfLoop()) {
        table.columns[0] = {"Form", "The way of doing the work."};
        table.columns[2] = {"Output", "Compared with the output of as-written, from the same inputs."};
        table.columns[3] = {"µs", "The median of the wall-clock time, without [[setup]].", true};
    }
    for (const Row& row : comparison.rows) {
        const auto wall = row.summary();
        const auto gpu = row.gpuSummary();
        const auto count = [isShown = row.counts.deviceLaunches.has_value()](std::uint64_t number) {
            return isShown ? std::to_string(number) : "";
        };
        table.rows.push_back(
            {row.strategy, describePoint(row, comparison.swept), std::string(nameOf(row.state)),
             wall ? formatUs(wall->median) : "", gapsCell(comparison, row),
             row.steps > 0 && comparison.isOfLoop() ? std::to_string(row.steps) : "",
             wall ? fmt::format("{:.1f} %", wall->noise() * 100) : "", gpu ? formatUs(gpu->median) : "",
             wall ? std::to_string(row.samplesUs.size()) : "", setupCell(comparison, row),
             count(row.counts.hostLaunches), count(row.counts.hostWaits),
             count(row.counts.deviceLaunches.value_or(0)), row.matches() ? row.note : row.reason});
    }
    return table;
}

}  // namespace kernellab
