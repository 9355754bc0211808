#include "core/base/text/demangle.h"
#include "core/experiment/block/form.h"
#include "core/experiment/compare/sweep.h"
#include "core/experiment/compare/without_launches.h"
#include "core/experiment/loop_code/loop_code.h"
#include "core/experiment/merge/launch_contest.h"
#include "core/lab/session/independence.h"
#include "core/lab/session/observing.h"
#include "core/lab/session/recordings.h"
#include "core/lab/session/watched_run.h"

#include <fmt/chrono.h>

#include <algorithm>

namespace kernellab {
namespace {

Findings findingsOf(const Judge& judge, const Build& build) {
    Findings findings = judge.findings();
    for (Finding& finding : findings)
        if (const auto& advice = judge.advice();
            advice && !build.request.isExamined && finding.id == "output-varies"_id)
            finding.remedy =
                Remedy{Remedy::Kind::ReplaceText, fmt::format("Set {} = {}", advice->key, advice->value),
                       withSectionValue(build.experiment.root, build.request.sources[0].text,
                                        build.experiment.loop() ? "loop" : "", advice->key, advice->value)};
    return findings;
}

/// What holds for every point of a sweep.
struct Conditions {
    Abilities abilities;
    std::string whyDependent{};
};

Result<Contest> prepareAt(const Job& job, const Params& params, const Conditions& conditions) {
    const PlanInputs inputs{job.build.experiment, *job.build.program};
    const Abilities& abilities = conditions.abilities;
    KL_ASSIGN(Contest contest, inputs.experiment.loop() ? prepareContest(inputs, params, abilities)
                                                        : prepareLaunchContest(inputs, params, abilities,
                                                                               conditions.whyDependent));
    for (const auto* launches : {&contest.setup, &contest.loop.launches})
        for (const Launch& launch : *launches)
            if (!abilities.deviceLaunches && needsDeviceRuntime(*contest.program, launch.kernel))
                return fail("cdp-not-supported"_id,
                            fmt::format("{} launches from the device. {}", shortName(launch.kernel),
                                        kWhyNoDeviceLaunches),
                            launch.where);
    return contest;
}

Status writeCodeOfLoops(const Job& job, const Contest& contest, const Params& params,
                        Comparison& comparison) {
    KL_ASSIGN(const Workload work, Workload::make({job.build.experiment, *job.build.program, false},
                                                  job.build.request.overrides.assignments, params, {}));
    for (const Strategy& strategy : contest.strategies) {
        if (!strategy.whyNot.empty() || isOwnParent(strategy.name))
            continue;
        const LoopCode code = writeLoopCode(work, strategy.name, HostApi::Runtime);
        comparison.code[strategy.name] = code.kernels + code.host;
    }
    return {};
}

/// Adds the rows for one point of the sweep, as far as they get.
Status compareAt(Job& job, CompareReport& report, const Params& params, const Conditions& conditions,
                 const Control& control) {
    control.report({job.build.experiment.loop() ? "Writing the other loops" : "Merging the launches"});
    KL_ASSIGN(const Contest contest, prepareAt(job, params, conditions));
    append(report.findings, contest.warnings);
    Comparison& comparison = *report.comparison;
    KL_ASSIGN(Observations observed,
              comparison.hasTimes() ? observeOnGpu(job, contest, params, control) : Observations());
    if (contest.isOfLoop())
        KL_CHECK(writeCodeOfLoops(job, contest, params, comparison));
    comparison.kernels.clear();
    for (const Launch& launch : contest.loop.launches)
        comparison.kernels.push_back(shortName(launch.kernel));

    const auto load = [&](const Heat& heat, bool isFirst) -> Status {
        WatchedRun plain(job, std::nullopt, control);
        KL_CHECK(plain.load(*heat.program,
                            {.limits = heat.limits,
                             .buffers = heat.buffers,
                             .keepInputs = true,
                             .keepsHostSnapshots = !isFirst},
                            heat.setup));
        return plain.failedInSetup().empty() ? Status() : Failure(plain.failedInSetup());
    };
    Referee referee({.runner = job.session.runner(),
                     .device = comparison.device,
                     .order = job.options.order,
                     .timeoutSeconds = job.options.timeoutSeconds,
                     .control = control,
                     .load = load},
                    contest, params, std::move(observed));
    const auto publish = [&, earlier = comparison.rows.size()] {
        comparison.rows.resize(earlier);
        std::ranges::move(referee.rows(), std::back_inserter(comparison.rows));
        if (comparison.doubt.empty())
            comparison.doubt = referee.judge().doubt();
        if (job.options.onPartial && !comparison.rows.empty())
            job.options.onPartial(comparison);
    };
    Status status = referee.hold(job.options.measureSeconds, publish);
    publish();
    for (const Strategy& strategy : contest.strategies)
        if (!referee.codeOf(strategy).empty())
            comparison.code[strategy.name] = referee.codeOf(strategy);
    report.outputs.clear();
    for (const Row& row : referee.rows())
        if (row.state != Row::State::NotApplicable && row.counts.hostLaunches > 0)
            report.outputs.push_back(row.strategy);
    report.printed = referee.printed();
    append(report.findings, findingsOf(referee.judge(), job.build));
    append(report.findings, referee.disturbances());
    return status;
}

Status compareAtEachPoint(Job& job, CompareReport& report) {
    if (!job.build.experiment.hasSomethingToRun())
        return fail(nothingToRun(job.build, "[loop]"));
    KL_CHECK(job.chooseDevice());
    KL_ASSIGN(const Sweep sweep, resolveSweep(job.build.experiment, job.build.request.overrides.assignments));
    Comparison& comparison =
        report.comparison.emplace(Comparison{.device = *report.device,
                                             .date = fmt::format("{:%F}", fmt::gmtime(std::time(nullptr))),
                                             .sources = job.build.program->sources,
                                             .options = describeOptions(job.build),
                                             .swept = sweep.swept});
    comparison.sources[0] = job.build.request.sources[0];
    std::erase_if(comparison.sources,
                  [&job](const SourceFile& source) { return !mayBeShown(job.build, source.name); });
    if (!comparison.hasTimes())
        report.recorded = recordedComparison(job.build);

    Conditions conditions{.abilities = {.whileNodes = report.device->hasWhileNodes,
                                        .cooperativeLaunch = report.device->hasCooperativeLaunch}};
    if (!job.build.experiment.loop()) {
        KL_ASSIGN(conditions.whyDependent, testIndependence(job));
    }
    const Stopwatch clock;
    Status status;
    for (std::size_t point = 0; status && point < sweep.points.size(); ++point) {
        const auto inSweep = [&](const Progress& progress) {
            job.control.report({describePoint({{}, sweep.points[point]}, sweep.swept) + ": " + progress.text,
                                (static_cast<double>(point) + std::max(0.0, progress.fraction)) /
                                    static_cast<double>(sweep.points.size())});
        };
        const Control control = sweep.swept.empty() ? job.control : Control{job.control.stop, inSweep};
        const std::size_t earlierRows = comparison.rows.size();
        status = compareAt(job, report, sweep.points[point], conditions, control);
        if (!status && hasFinding(status.error(), "cdp-not-supported"_id) &&
            std::exchange(conditions.abilities.deviceLaunches, false)) {
            const Finding refusal = status.error()[0];
            comparison.rows.resize(earlierRows);
            status = compareAt(job, report, sweep.points[point], conditions, control);
            if (status)
                report.findings.push_back(warning(
                    refusal.id, refusal.message + " The loops that launch from the device are left out."));
        }
    }
    if (comparison.rows.empty()) {
        report.comparison.reset();
        return status;
    }
    report.run = stageOf(status, clock);
    if (!comparison.hasTimes())
        report.run.ms.reset();
    return status.and_then([&] { return job.offerBuffers(comparison.rows[0].strategy); });
}

}  // namespace

CompareReport compareLoops(Session& session, const Build& build, const RunOptions& options,
                           const Control& control) {
    CompareReport report;
    Job job{.session = session, .build = build, .options = options, .control = control, .report = report};
    job.perform([&] { return compareAtEachPoint(job, report); });
    return report;
}

}  // namespace kernellab
