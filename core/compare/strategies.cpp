#include "core/compare/strategies.h"

#include "core/base/demangle.h"
#include "core/base/strings.h"
#include "core/build/builder.h"
#include "core/compare/parent_source.h"
#include "core/run/module_image.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

Result<std::shared_ptr<const Program>> buildWithParents(const Program& program, const Loop& loop,
                                                        const ParentSources& parents) {
    constexpr std::size_t kMaxDeviceLaunchBytes = 4096;
    if (!program.options.rdc || !program.options.devrt)
        return fail("rdc-off", "Device launches need -rdc and cudadevrt, and one of them is off.");
    if (loop.even.isCooperative)
        return fail("compiler", "The step has a grid barrier, which a device launch cannot have.");
    if (loop.even.parameters.size() * 2 + 64 > kMaxDeviceLaunchBytes)
        return fail("too-many-resources", "The step's arguments are too large for a device launch.");
    std::vector<SourceFile> sources = program.sources;
    const auto definesStep = [&loop](const auto& unit) {
        const ptx::Function* step = unit->module.find(loop.even.kernel);
        return step && step->hasBody;
    };
    const std::size_t home = loop.kernelName.ends_with('>')
                                 ? 0
                                 : std::ranges::find_if(program.units, definesStep) - program.units.begin();
    sources[home].text += "\n" + parents.all();
    auto built = buildProgram(sources, program.options);
    for (const Finding& finding : built->findings)
        if (finding.severity == Severity::Error)
            return fail("compiler", "The generated parent does not build: " + finding.message);
    return built;
}

bool launchesKernel(const Program& program, const std::string& parent, const std::string& kernel) {
    std::set<std::string> seen;
    for (std::vector<std::string> open{parent}; !open.empty();) {
        const Symbol* symbol = program.findSymbol(open.back());
        open.pop_back();
        for (const std::string& child : symbol->launches)
            if (seen.insert(child).second)
                open.push_back(child);
    }
    return seen.contains(kernel);
}

std::string hostLoopCode(const Loop& loop, bool waitsEachStep) {
    return fmt::format("for (int step = 0; step < {}; ++step) {{\n  {}<<<dim3{}, dim3{}, {}, stream>>>(/* "
                       "the arguments of [loop] */);\n{}",
                       loop.steps, loop.kernelName, describe(loop.even.grid), describe(loop.even.block),
                       loop.even.sharedBytes,
                       waitsEachStep ? "  cudaStreamSynchronize(stream);\n}\n"
                                     : "}\ncudaStreamSynchronize(stream);\n");
}

void addOwnParents(const Plan& plan, Contest& contest) {
    for (const Launch& launch : plan.launches) {
        if (!launchesKernel(*contest.program, launch.kernel, plan.loop->even.kernel))
            continue;
        std::string name = "own:" + shortName(launch.kernel);
        while (std::ranges::find(contest.strategies, name, &Strategy::name) != contest.strategies.end())
            name += "'";
        contest.strategies.push_back({name, {Drive::InOrder, {launch}}});
    }
}

}  // namespace

Result<Contest> prepareContest(const PlanInputs& inputs, const Params& params) {
    KL_ASSIGN(const Plan draft, makePlan({inputs.experiment, inputs.program, false}, params));
    const ParentSources parents = generateParents(inputs.program, *draft.loop);
    const auto withParents = buildWithParents(inputs.program, *draft.loop, parents);

    Contest contest;
    contest.program = withParents ? *withParents : std::make_shared<Program>(inputs.program);
    // Planned again, since added code can change the symbols of an anonymous namespace.
    KL_ASSIGN(Plan plan, makePlan({inputs.experiment, *contest.program}, params));
    const Loop& loop = *plan.loop;
    contest.buffers = std::move(plan.buffers);
    const int errorBuffer = static_cast<int>(contest.buffers.size());
    contest.buffers.push_back({"the launch error", scalarType(Scalar::I32), 1});
    contest.buffers.back().internal = true;
    std::ranges::move(variablesAsBuffers(*contest.program), std::back_inserter(contest.buffers));

    contest.strategies = {
        {"host-sync", {Drive::HostSync, {loop.even, loop.odd}, loop.steps}, hostLoopCode(loop, true)},
        {"host-queued", {Drive::HostQueued, {loop.even, loop.odd}, loop.steps}, hostLoopCode(loop, false)}};
    for (const GeneratedParent& parent : parents.parents) {
        Strategy strategy{parent.strategy, {}, parents.prelude + "\n" + parent.source};
        if (withParents)
            strategy.schedule = {
                Drive::InOrder,
                {parentLaunch(*contest.program->findSymbol(parent.kernel), loop, errorBuffer)},
                0,
                errorBuffer};
        else
            strategy.whyNot = withParents.error()[0].message;
        contest.strategies.push_back(std::move(strategy));
    }
    addOwnParents(plan, contest);
    contest.loop = loop;
    contest.limits = plan.limits;
    return contest;
}

}  // namespace kernellab
