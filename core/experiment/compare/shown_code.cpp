#include "core/experiment/compare/shown_code.h"

#include "core/analysis/listing/ptx_listing.h"
#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

std::string launchLine(const Launch& launch) {
    std::vector<std::string> grid;
    for (const std::uint32_t blocks : launch.grid)
        grid.push_back(std::to_string(blocks));
    for (const StepSlot& slot : launch.gridSlots)
        grid[slot.offset] = slot.expression;
    return fmt::format("  {}<<<dim3({}), dim3{}, {}, stream>>>(...);{}\n", shortName(launch.kernel),
                       join(grid, ", "), describe(launch.block), launch.sharedBytes,
                       launch.startsEarly ? "  // With programmatic stream serialization." : "");
}

std::string stepLines(const Schedule& schedule) {
    std::string lines = schedule.clearing ? launchLine(*schedule.clearing) : "";
    for (const Launch& launch : schedule.launches)
        lines += launchLine(launch);
    return lines + (schedule.between ? launchLine(*schedule.between) : "");
}

std::string hostLoop(const Schedule& schedule) {
    const Repetition& repeat = schedule.repeat;
    const std::string wait = "cudaStreamSynchronize(stream);";
    const std::string test = repeat.until ? " if (!goes_on) break;" : "";
    if (schedule.drive == Drive::Graph)
        return fmt::format("// Once: each different run of {0} steps is captured as a graph.\n"
                           "for (int step = first; step < first + {0}; ++step) {{\n{1}}}\n\n"
                           "for (int first = 0; first < {2}; first += {0}) {{\n  cudaGraphLaunch(graph, "
                           "stream);\n{3}}}\n{4}\n",
                           schedule.stepsPerGraph, stepLines(schedule), repeat.steps,
                           repeat.until ? "  " + wait + test + "\n" : "", wait);
    std::string lines = stepLines(schedule);
    if (schedule.drive == Drive::HostSync)
        lines += "  " + wait + test + "\n";
    else if (repeat.until)
        lines += fmt::format("  if ((step + 1) % {} == 0) {{ {}{} }}\n", repeat.every, wait, test);
    return fmt::format("for (int step = 0; step < {}; ++step) {{\n{}}}\n{}\n", repeat.steps, lines, wait);
}

}  // namespace

std::string shownCode(const StrategyForm& form, const Schedule& schedule, const CodeSubject& subject) {
    std::string code = form.pieces.empty() ? "" : generateCode(subject, form.pieces) + "\n";
    if (schedule.drive == Drive::GraphWhile)
        code += fmt::format("// The WHILE node's body has {} in {}.\n", counted(form.stepsPerGraph, "step"),
                            counted(schedule.body.size(), "node"));
    else if (schedule.drive != Drive::InOrder)
        code += "/* On the host:\n\n" + hostLoop(schedule) + "*/\n";

    std::set<std::string> rewritten;
    for (const Launch& launch : schedule.body.empty() ? schedule.launches : schedule.body)
        if (form.rewritesKernels() && (schedule.body.empty() || launch.kernel.starts_with("lab_while_step")))
            rewritten.insert(launch.kernel);
    for (const std::string& kernel : rewritten)
        code += fmt::format("\n/* The PTX of {}, which holds your kernel's:\n\n{}*/\n", kernel,
                            withoutDebugLines(ptxListing(subject.program).textOf(kernel)));
    return code;
}

}  // namespace kernellab
