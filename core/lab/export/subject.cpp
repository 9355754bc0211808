#include "core/lab/export/subject.h"

#include "core/base/text/embedded.h"
#include "core/base/text/strings.h"
#include "core/experiment/compare/own_parents.h"
#include "core/experiment/compare/strategy_table.h"
#include "core/experiment/merge/launch_contest.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

std::string whatTargetLacks(ExportTarget target, const StrategyKind& kind) {
    const bool isGraph = kind.drive == Drive::Graph || kind.drive == Drive::GraphWhile;
    if (target == ExportTarget::PyCuda && (isGraph || kind.form == cooperativeForm))
        return isGraph ? "PyCUDA has no graphs." : "PyCUDA has no cooperative launches.";
    if (target == ExportTarget::CuPy && kind.drive == Drive::GraphWhile)
        return "CuPy has no WHILE nodes.";
    if (target == ExportTarget::CuPy && (kind.form == programmaticForm || kind.form == earlyForm))
        return "CuPy has no programmatic launches.";
    return {};
}

/// In the order in which they are usually fastest, which ends in one that always applies.
std::string nearestStrategy(const StrategyKind& wanted, const StepFacts& step, ExportTarget target) {
    std::vector<std::string_view> candidates{"graph", "cooperative", "host-queued", "device-chunked",
                                             kReferenceStrategy};
    if (wanted.launcher == Launcher::Device)
        candidates.insert(candidates.begin(), {"device-chunked", "device-tail-chain"});
    return std::string(*std::ranges::find_if(candidates, [&](std::string_view name) {
        return kindOfStrategy(name).whyNot(step).empty() &&
               whatTargetLacks(target, kindOfStrategy(name)).empty();
    }));
}

Status checkStrategy(const Workload& work, const StrategyKind& kind, ExportTarget target) {
    std::vector<BufferSpec> buffers = work.plan.buffers;
    const LoopParameter parameter(*work.plan.loop, buffers);
    const StepFacts step = factsOf(*work.program, *work.plan.loop, buffers, parameter.bytes());
    std::string why = kind.whyNot(step);
    why = why.empty() ? whatTargetLacks(target, kind)
                      : fmt::format("{} does not apply to this loop. {}", kind.name, why);
    if (why.empty())
        return {};
    return fail("cannot-export"_id, why, {},
                fmt::format("The nearest strategy that {} can run is {}.",
                            kExportTargets[static_cast<int>(target)], nearestStrategy(kind, step, target)));
}

bool isMergedForm(std::string_view strategy) {
    return std::ranges::count(kMergedForms, strategy) > 0;
}

Result<std::vector<const Setting*>> launchesOfVariant(const Experiment& experiment,
                                                      const std::string& strategy) {
    std::vector<std::string> names(std::begin(kMergedForms), std::end(kMergedForms));
    for (const Variant& variant : experiment.variants) {
        if (names.emplace_back(std::string(kVariantPrefix) + variant.name) != strategy)
            continue;
        if (!variant.defines.empty())
            return fail(
                "cannot-export"_id, "This variant is built with defines of its own.", variant.table.where,
                "Export the file with -D for each, and with the variant's launches as its [[launch]] list.");
        return variant.launches();
    }
    if (kindOfStrategy(strategy).form)
        return fail("no-experiment"_id, "The run settings have no [loop].", experiment.root.where);
    return fail("wrong-call"_id,
                fmt::format("There is no strategy '{}'.{}", strategy, suggestion(strategy, names)));
}

Result<MergedList> mergeForExport(Subject& subject) {
    constexpr std::uint64_t kRoomForOtherSizes = 1 << 18;
    const bool isFromHost = subject.strategy == kMergedFromHost;
    if (isFromHost && subject.isPython())
        return fail("cannot-export"_id, "The host's part of merged-host is written in C++.", {},
                    "Export merged, which needs none.");
    KL_ASSIGN(LaunchSurvey survey, surveyLaunches(*subject.work.program, kernelsOfHost(subject.work.plan)));
    if (survey.children.empty() || survey.parents.empty())
        return fail("cannot-export"_id, "No kernel launches children, so there is nothing to merge.");
    const MergeShape shape = shapesToTry(survey, subject.strategy == kMergedIndependent, isFromHost).front();
    const std::uint64_t room = std::max(firstRoom(subject.work.plan.limits), kRoomForOtherSizes);
    KL_ASSIGN(const MergedProgram merged, buildMerged(*subject.work.program, survey, room, true));
    subject.merged = merged.program;
    return MergedList{.survey = std::move(survey), .shape = shape, .room = room};
}

/// None for the loop's own strategies.
Result<std::vector<const Setting*>> launchesToExport(const Build& build, const std::string& strategy,
                                                     const Params& params) {
    const std::vector<const Setting*> launches = build.experiment.launches();
    if (strategy.empty() || isMergedForm(strategy))
        return launches;
    if (!build.experiment.loop())
        return launchesOfVariant(build.experiment, strategy);
    const PlanInputs inputs{build.experiment, *build.program, false};
    KL_ASSIGN(const Plan plan, makePlan(inputs, params));
    for (const Strategy& parent : ownParents(plan, *build.program))
        for (const Setting* launch : launches)
            if (parent.name == strategy && launch->find("kernel")->where == parent.schedule.launches[0].where)
                return std::vector{launch};
    if (const std::vector<std::string> names = strategyNames(inputs, params);
        std::ranges::count(names, strategy) == 0)
        return fail("wrong-call"_id,
                    fmt::format("There is no strategy '{}'.{}", strategy, suggestion(strategy, names)));
    return std::vector<const Setting*>();
}

}  // namespace

Result<Subject> chooseSubject(const Build& build, std::string strategy, ExportTarget target) {
    const Experiment& experiment = build.experiment;
    if (strategy == kAsWritten)
        strategy.clear();
    if (isMergedForm(strategy) ? experiment.launches().empty() : !experiment.hasSomethingToRun())
        return fail(
            nothingToRun(build, strategy.empty() || isMergedForm(strategy) ? "[[launch]]" : "[loop]"));
    if (strategy.empty() && experiment.launches().empty())
        strategy = kReferenceStrategy;
    const std::vector<std::string>& assignments = build.request.overrides.assignments;
    KL_ASSIGN(const Params params, resolveParams(experiment, assignments));
    KL_ASSIGN(const auto launches, launchesToExport(build, strategy, params));
    KL_ASSIGN(Workload work, Workload::make({experiment, *build.program}, assignments, params, launches));
    if (work.isLoop)
        KL_CHECK(checkStrategy(work, kindOfStrategy(strategy), target));
    for (const auto* calls : {&work.setup, &work.calls})
        if (target == ExportTarget::PyCuda &&
            std::ranges::any_of(*calls, &Launch::isCooperative, &Workload::Call::launch))
            return fail("cannot-export"_id,
                        "A kernel has a grid barrier, and PyCUDA has no cooperative launches.", {},
                        "Export to cupy, or to any other target.");

    Subject subject{
        .build = build, .target = target, .strategy = strategy, .work = std::move(work), .code = {}};
    const HostApi api = target == ExportTarget::Driver ? HostApi::Driver : HostApi::Runtime;
    std::optional<MergedList> merged;
    if (isMergedForm(strategy)) {
        KL_ASSIGN(merged, mergeForExport(subject));
    }
    subject.code = writeLoopCode(subject.work, strategy, subject.isPython() ? HostApi::Python : api,
                                 merged ? &*merged : nullptr);
    return subject;
}

std::string contractOf(const Subject& subject) {
    const std::string& code = subject.code.host;
    const bool waits = contains(code, "finish(") || subject.strategy == kMergedFromHost ||
                       contains(code, "state_on_host(") || subject.strategy == kReferenceStrategy;
    std::string text =
        fmt::format("It {}{}.\n",
                    waits ? "waits for its work in the stream"
                          : "queues its work in the stream, and may return before that is done",
                    subject.work.isLoop ? ". It gives the number of steps that ran" : "");
    if (!subject.work.setup.empty())
        text += "It starts with the launches of [[setup]].\n";
    if (subject.merged)
        text += "Its records are global, so calls must not overlap. A device launch that fails, or finds no "
                "room, traps.\n";
    if (contains(code, "replay("))
        text += "The first call with some buffers and params builds a graph, which later calls use again.\n";
    return text;
}

std::string filledResource(const std::string& name,
                           const std::vector<std::pair<std::string, std::string>>& fillings) {
    std::string text(embeddedText("resources/export/" + name));
    for (const auto& [mark, filling] : fillings)
        text = replaceAll(text, mark, filling);
    return text;
}

std::string quotedText(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) {
        const bool isControl = static_cast<unsigned char>(c) < ' ';
        quoted += c == '"' || c == '\\' || c == '@' || isControl
                      ? fmt::format("\\{:03o}", static_cast<int>(c))
                      : std::string(1, c);
    }
    return quoted + "\"";
}

std::string quotedList(const std::vector<std::string>& texts) {
    std::vector<std::string> quoted(texts.size());
    std::ranges::transform(texts, quoted.begin(), quotedText);
    return "[" + join(quoted, ", ") + "]";
}

}  // namespace kernellab
