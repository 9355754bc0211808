#include "core/experiment/merge/launch_contest.h"

#include "core/base/text/strings.h"
#include "core/compiler/program/builder.h"
#include "core/experiment/compare/strategy_table.h"
#include "core/experiment/compare/without_launches.h"
#include "core/experiment/merge/merged_program.h"
#include "core/experiment/plan/module_image.h"

#include <algorithm>
#include <fmt/core.h>

namespace kernellab {
namespace {

Schedule queued(const std::vector<Launch>& launches) {
    return {.drive = Drive::Queued, .launches = launches, .repeat = {.steps = 1}};
}

Result<std::shared_ptr<const Program>> buildVariant(const Program& program, const Variant& variant) {
    BuildOptions options = program.options;
    const auto nameOf = [](const std::string& define) {
        return define.substr(0, define.find_first_of("=("));
    };
    for (const std::string& define : variant.defines) {
        std::erase_if(options.defines,
                      [&](const std::string& earlier) { return nameOf(earlier) == nameOf(define); });
        options.defines.push_back(define);
    }
    for (const Setting* launch : variant.launches())
        if (const Setting* kernel = launch->find("kernel"); kernel && contains(kernel->text, "<"))
            options.instantiate.push_back(kernel->text);
    const std::shared_ptr<const Program> built = buildProgram(program.sources, options);
    for (const Finding& finding : built->findings)
        if (finding.severity == Severity::Error)
            return fail(finding);
    return built;
}

/// The reference's buffers keep their indices. A variable that the variant has in another size is another
/// one.
std::vector<BufferSpec> buffersOfVariant(std::vector<BufferSpec> buffers, const Program& program) {
    for (BufferSpec& variable : variablesAsBuffers(program)) {
        const auto same = std::ranges::find(buffers, variable.variable, &BufferSpec::variable);
        if (same != buffers.end() && same->bytes() == variable.bytes())
            continue;
        if (same != buffers.end())
            same->variable += " of the reference";
        buffers.push_back(std::move(variable));
    }
    return buffers;
}

Status planVariant(const PlanInputs& inputs, const Plan& plan, const Variant& variant, Contest& contest,
                   Strategy& strategy) {
    std::shared_ptr<const Program> program = contest.program;
    if (!variant.defines.empty()) {
        KL_ASSIGN(program, buildVariant(inputs.program, variant));
    }
    const PlanInputs own{inputs.experiment, *program, false};
    KL_ASSIGN(const std::vector<Launch> launches,
              planLaunches(variant.launches().empty() ? inputs.experiment.launches() : variant.launches(),
                           own, plan));
    strategy.schedule = queued(launches);
    if (variant.defines.empty())
        return {};
    KL_ASSIGN(const std::vector<Launch> setup, planLaunches(inputs.experiment.setup(), own, plan));
    contest.furtherHeats.push_back({.program = program,
                                    .limits = plan.limits,
                                    .buffers = buffersOfVariant(contest.buffers, *program),
                                    .setup = {.launches = setup}});
    strategy.heat = contest.furtherHeats.size();
    return {};
}

void addVariant(const PlanInputs& inputs, const Plan& plan, const Variant& variant, Contest& contest) {
    Strategy strategy{.name = std::string(kVariantPrefix) + variant.name, .schedule = queued(plan.launches)};
    if (const Status planned = planVariant(inputs, plan, variant, contest, strategy); !planned)
        strategy.failure = planned.error();
    contest.strategies.push_back(std::move(strategy));
}

/// A raised limit of pending launches takes gigabytes, and slows the merged forms, which do not need it.
Result<Heat> mergedHeat(Heat heat, const std::shared_ptr<const Program>& own, const LaunchSurvey& survey,
                        std::uint64_t room) {
    constexpr std::uint64_t kGrowth = 4;
    heat.limits.pendingLaunches = 0;
    heat.enlarged = [heat, own, survey, room] { return mergedHeat(heat, own, survey, room * kGrowth); };
    KL_ASSIGN(MergedProgram merged, buildMerged(*own, survey, room));
    heat.program = std::move(merged.program);
    heat.code = std::move(merged.code);
    return heat;
}

Result<LaunchSurvey> surveyForMerging(const Program& program, const Plan& plan, const Abilities& abilities) {
    KL_ASSIGN(LaunchSurvey survey, surveyLaunches(program, kernelsOfHost(plan)));
    const auto hasChildren = [&](const Launch& launch) { return survey.parents.contains(launch.kernel); };
    if (survey.children.empty() || std::ranges::none_of(plan.launches, hasChildren))
        return fail(
            note("cannot-merge"_id,
                 "No kernel of the [[launch]] list launches children, so there is nothing to merge."));
    if (!abilities.deviceLaunches)
        return fail("cannot-merge"_id, kWhyNoDeviceLaunches);
    return survey;
}

Status addMergedForms(const Plan& plan, const Abilities& abilities, const std::string& whyDependent,
                      Contest& contest) {
    KL_ASSIGN(const LaunchSurvey survey, surveyForMerging(*contest.program, plan, abilities));
    const std::uint64_t room = firstRoom(plan.limits);
    Heat blank{.program = {}, .limits = plan.limits, .buffers = contest.buffers};
    const MergeBuffers buffers = addMergeBuffers(blank.buffers);
    if (!plan.setup.empty())
        blank.setup = mergedSchedule(plan.setup, survey, {}, buffers, room);
    KL_ASSIGN(Heat heat, mergedHeat(std::move(blank), contest.program, survey, room));
    contest.furtherHeats.push_back(std::move(heat));

    for (const std::string_view name : kMergedForms) {
        Strategy strategy{.name = std::string(name), .heat = contest.furtherHeats.size()};
        const bool isIndependent = name == kMergedIndependent;
        for (const bool isFromHost : {true, false})
            for (const MergeShape& shape : isIndependent || isFromHost == (name == kMergedFromHost)
                                               ? shapesToTry(survey, isIndependent, isFromHost)
                                               : std::vector<MergeShape>())
                strategy.shapes.push_back(
                    {describe(shape, survey), mergedSchedule(plan.launches, survey, shape, buffers, room)});
        strategy.schedule = strategy.shapes[0].schedule;
        strategy.whyUnranked = isIndependent ? whyDependent : "";
        contest.strategies.push_back(std::move(strategy));
    }
    return {};
}

}  // namespace

std::vector<std::string> kernelsOfHost(const Plan& plan) {
    std::vector<std::string> kernels;
    for (const auto* launches : {&plan.setup, &plan.launches})
        std::ranges::transform(*launches, std::back_inserter(kernels), &Launch::kernel);
    return kernels;
}

Result<Contest> prepareLaunchContest(const PlanInputs& inputs, const Params& params,
                                     const Abilities& abilities, const std::string& whyDependent) {
    KL_ASSIGN(const Plan plan, makePlan(inputs, params));
    Contest contest{.program = std::make_shared<Program>(inputs.program),
                    .buffers = plan.buffers,
                    .setup = plan.setup,
                    .strategies = {{.name = std::string(kAsWritten), .schedule = queued(plan.launches)}},
                    .loop = {.launches = plan.launches,
                             .kernelNames = {},
                             .repeat = {.steps = 1},
                             .untilLimit = {},
                             .compared = plan.compared},
                    .outputs = {},
                    .limits = plan.limits,
                    .checks = plan.checks,
                    .warnings = plan.warnings,
                    .doubt = {}};
    addVariablesAndOutputs(inputs.program, contest);
    for (const Variant& variant : inputs.experiment.variants)
        addVariant(inputs, plan, variant, contest);
    if (const Status merged = addMergedForms(plan, abilities, whyDependent, contest); !merged) {
        const Finding& refusal = merged.error()[0];
        const std::string place = refusal.where.line > 0 ? fmt::format("Line {}: ", refusal.where.line) : "";
        for (const std::string_view name : kMergedForms)
            contest.strategies.push_back({.name = std::string(name), .whyNot = place + refusal.message});
        if (refusal.severity == Severity::Error)
            contest.warnings.push_back(warning("cannot-merge"_id, refusal.message, refusal.where));
    }
    if (!abilities.deviceLaunches)
        contest.program = withoutDeviceLaunches(*contest.program);
    return contest;
}

}  // namespace kernellab
