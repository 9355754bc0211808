#include "core/experiment/compare/own_parents.h"

#include "core/base/text/demangle.h"
#include "core/experiment/compare/step_facts.h"
#include "core/experiment/compare/strategy_table.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

bool isKernelOfLoop(const Loop& loop, const std::string& kernel) {
    return std::ranges::count(loop.launches, kernel, &Launch::kernel) > 0;
}

/// Those of the loop's kernels that it launches. Or, where the loop's kernel only wraps others, all of those.
std::set<std::string> stepKernelsOf(const Launch& parent, const Loop& loop, const Program& program) {
    const std::set<std::string> launched = descendantsOf(program, parent.kernel);
    std::set<std::string> direct;
    std::set<std::string> wrapped;
    for (const Launch& launch : loop.launches) {
        if (launched.contains(launch.kernel))
            direct.insert(launch.kernel);
        for (const std::string& child : program.references.kernelsLaunchedBy(launch.kernel))
            wrapped.insert(child);
    }
    const bool launchesAllWrapped =
        !isKernelOfLoop(loop, parent.kernel) && std::ranges::includes(launched, wrapped);
    return direct.empty() && launchesAllWrapped ? wrapped : direct;
}

bool startsAsZeros(const BufferSpec& buffer) {
    return buffer.fill == BufferSpec::Fill::Zero && buffer.patches.empty();
}

/// A buffer of zeros that the launch takes, and that the step only reads or that is all that the step has.
const BufferSpec* inputSeeminglyFilledBy(const Launch& skipped, const Plan& plan, const Program& program) {
    const BufferSpec* shared = nullptr;
    bool hasOtherInputs = false;
    std::set<int> met;
    for (const Launch& launch : plan.loop->launches) {
        for (const PointerSlot& slot : launch.pointers) {
            const BufferSpec& buffer = plan.buffers[slot.buffer];
            hasOtherInputs |= !startsAsZeros(buffer);
            if (!met.insert(slot.buffer).second || !startsAsZeros(buffer) ||
                std::ranges::count(skipped.pointers, slot.buffer, &PointerSlot::buffer) == 0)
                continue;
            const std::vector<Parameter>& parameters = program.findSymbol(launch.kernel)->parameters;
            const auto parameter = std::ranges::find(parameters, slot.offset, &Parameter::offset);
            if (parameter != parameters.end() && parameter->type.starts_with("const "))
                return &buffer;
            shared = shared ? shared : &buffer;
        }
    }
    return hasOtherInputs ? nullptr : shared;
}

}  // namespace

std::vector<Strategy> ownParents(const Plan& plan, const Program& program) {
    std::vector<Strategy> parents;
    for (const Launch& launch : plan.launches) {
        std::set<std::string> kernels = stepKernelsOf(launch, *plan.loop, program);
        if (kernels.empty())
            continue;
        std::string name = std::string(kOwnPrefix) + shortName(launch.kernel);
        while (std::ranges::find(parents, name, &Strategy::name) != parents.end())
            name += "'";
        parents.push_back(
            {.name = name, .schedule = {.launches = {launch}}, .countedKernels = std::move(kernels)});
    }
    return parents;
}

void noteSkippedLaunches(const Plan& plan, Contest& contest) {
    for (const Launch& launch : plan.launches) {
        if (!stepKernelsOf(launch, *plan.loop, *contest.program).empty())
            continue;
        const std::string name = shortName(launch.kernel);
        Finding finding =
            warning("launch-not-compared"_id,
                    fmt::format("Compare does not run the [[launch]] of {}, which is no parent of the "
                                "step. If it fills the inputs, make it a [[setup]].",
                                name),
                    launch.where);
        // One step by itself, for Run, is an ordinary thing to have.
        if (isKernelOfLoop(*plan.loop, launch.kernel))
            finding.severity = Severity::Note;
        else if (const BufferSpec* input = inputSeeminglyFilledBy(launch, plan, *contest.program);
                 input && plan.setup.empty())
            contest.doubt =
                fmt::format("'{}' started as zeros, and {}, which may be meant to fill it, was not run",
                            input->name, name);
        contest.warnings.push_back(std::move(finding));
    }
}

}  // namespace kernellab
