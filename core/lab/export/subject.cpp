#include "core/lab/export/subject.h"

#include "core/base/text/embedded.h"
#include "core/base/text/strings.h"
#include "core/experiment/compare/own_parents.h"
#include "core/experiment/compare/strategy_table.h"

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

/// None for the loop's own strategies.
Result<std::vector<const Setting*>> launchesToExport(const Build& build, const std::string& strategy,
                                                     const Params& params) {
    const std::vector<const Setting*> launches = build.experiment.launches();
    if (strategy.empty())
        return launches;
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
    if (strategy.empty() ? !experiment.hasSomethingToRun() : !experiment.loop())
        return fail(nothingToRun(build, strategy.empty() ? "[[launch]]" : "[loop]"));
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
    subject.code = writeLoopCode(subject.work, strategy, subject.isPython() ? HostApi::Python : api);
    return subject;
}

std::string contractOf(const Subject& subject) {
    const std::string& code = subject.code.host;
    const bool waits = contains(code, "finish(") || contains(code, "state_on_host(") ||
                       subject.strategy == kReferenceStrategy;
    std::string text =
        fmt::format("It {}{}.\n",
                    waits ? "waits for its work in the stream"
                          : "queues its work in the stream, and may return before that is done",
                    subject.work.isLoop ? ". It gives the number of steps that ran" : "");
    if (!subject.work.setup.empty())
        text += "It starts with the launches of [[setup]].\n";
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
