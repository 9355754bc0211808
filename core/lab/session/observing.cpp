#include "core/lab/session/observing.h"

#include "core/base/text/demangle.h"
#include "core/experiment/plan/module_image.h"
#include "core/experiment/trace/summary.h"
#include "core/lab/session/watched_run.h"

#include <algorithm>

namespace kernellab {
namespace {

/// Counts the grids and the lost launches of the strategies that hold launches of the user's own. The
/// generated parents check theirs themselves.
Status countLaunches(Job& job, const Contest& contest, const Control& control, Observations& observed) {
    const auto launches = [&contest](const Launch& launch) {
        return !contest.program->findSymbol(launch.kernel)->launches.empty();
    };
    const bool stepLaunches = std::ranges::any_of(contest.loop.launches, launches);
    if (!stepLaunches &&
        !(isOwnParent(contest.strategies.back().name) && contest.strategies.back().canRun()) &&
        std::ranges::none_of(contest.setup, launches))
        return {};
    KL_ASSIGN(Instrumented watched, withGridCounts(*contest.program));
    WatchedRun run(job, std::move(watched), control);
    const auto load = [&] {
        return run.load(*contest.program,
                        {.limits = contest.limits, .buffers = contest.buffers, .keepInputs = true},
                        {.launches = contest.setup});
    };
    KL_CHECK(load());
    if (!run.failedInSetup().empty())
        return Failure(run.failedInSetup());
    double referenceUs = 0;
    for (const Strategy& strategy : contest.strategies) {
        if (!strategy.canRun() ||
            (job.report.device->hasWatchdog && !whyTooLongForWatchdog(strategy, referenceUs).empty()) ||
            !(stepLaunches || isOwnParent(strategy.name) || strategy.name == kReferenceStrategy))
            continue;
        const auto outcome = run.run(strategy.schedule);
        if (outcome) {
            if (strategy.name == kReferenceStrategy && outcome->timing)
                referenceUs = outcome->timing->wallUs;
            observed.lostLaunches[strategy.name] = outcome->failedLaunches;
            observed.gridCounts[strategy.name] = outcome->gridCounts;
            continue;
        }
        if (strategy.name == kReferenceStrategy || hasFinding(outcome.error(), "stopped"_id))
            return Failure(outcome.error());
        observed.failed[strategy.name] = outcome.error();
        KL_CHECK(load());
    }
    return {};
}

/// The same for what the user wrote in a file that has only launches.
Status countLaunchesOfList(Job& job, const Contest& contest, const Control& control, Observations& observed) {
    for (const Strategy& strategy : contest.strategies) {
        if (!strategy.canRun() || !isUsersOwn(strategy.name))
            continue;
        const Heat heat = strategy.heat == 0 ? contest.ownHeat() : contest.furtherHeats[strategy.heat - 1];
        if (!launchesChildren(*heat.program))
            continue;
        KL_ASSIGN(Instrumented watched, withGridCounts(*heat.program));
        WatchedRun run(job, std::move(watched), control);
        // One by one, so that a fault has an owner.
        const auto outcome =
            run.load(*heat.program, {.limits = heat.limits, .buffers = heat.buffers}, heat.setup)
                .and_then([&] { return run.run({.launches = strategy.schedule.launches}); });
        if (!run.failedInSetup().empty())
            return Failure(run.failedInSetup());
        if (!outcome && (strategy.name == kAsWritten || hasFinding(outcome.error(), "stopped"_id)))
            return Failure(outcome.error());
        if (!outcome) {
            observed.failed[strategy.name] = outcome.error();
            continue;
        }
        observed.lostLaunches[strategy.name] = outcome->failedLaunches;
        observed.gridCounts[strategy.name] = outcome->gridCounts;
    }
    return {};
}

/// From a trace of the user's own program, in which the host launches step after step.
Status timeKernels(Job& job, const Params& params, const Control& control, Observations& observed) {
    constexpr std::int64_t kMostLaunches = 10'000;
    const Program& program = *job.build.program;
    KL_ASSIGN(Plan plan, makePlan({job.build.experiment, program}, params));
    Schedule schedule = plan.loop->onHost();
    schedule.repeat.steps = std::min(schedule.repeat.steps, kMostLaunches / std::ssize(schedule.launches));
    KL_ASSIGN(Instrumented watched, withTracing(program, hostRecordsFor(schedule, program)));
    std::ranges::move(variablesAsBuffers(program), std::back_inserter(plan.buffers));
    WatchedRun run(job, std::move(watched), control);
    KL_CHECK(run.load(program,
                      {.limits = plan.limits, .buffers = std::move(plan.buffers), .keepInputs = true},
                      {.launches = plan.setup}));
    // The first run warms the caches.
    KL_CHECK(run.run(schedule));
    KL_ASSIGN(protocol::Outcome outcome, run.run(schedule));
    const Trace trace = makeTrace(std::move(outcome.log), true);
    if (trace.dropped > 0)
        return {};
    for (const auto& [kernel, ns] : timeByHostKernel(trace))
        observed.kernelTimes.push_back(
            {shortName(kernel), static_cast<double>(ns) / 1e3 / static_cast<double>(outcome.steps)});
    return {};
}

}  // namespace

Result<Observations> observeOnGpu(Job& job, const Contest& contest, const Params& params,
                                  const Control& control) {
    Observations observed;
    control.report({contest.isOfLoop() ? "Timing the kernels" : "Counting the launches"});
    // Compare can do without those times. A fault comes again in the contest, but a hang is not waited for
    // twice.
    Status status = contest.isOfLoop() ? timeKernels(job, params, control, observed) : Status();
    if (status ||
        !(hasFinding(status.error(), "run-timeout"_id) || hasFinding(status.error(), "stopped"_id))) {
        job.session.runner().takePrinted();
        status = (contest.isOfLoop() ? countLaunches : countLaunchesOfList)(job, contest, control, observed);
    }
    const std::string printed = job.session.runner().takePrinted();
    if (!status)
        job.report.printed = printed;
    return status.map([&observed] { return std::move(observed); });
}

}  // namespace kernellab
