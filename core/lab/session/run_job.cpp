#include "core/analysis/logs/run_faults.h"
#include "core/base/os/system.h"
#include "core/base/text/strings.h"
#include "core/experiment/plan/loop.h"
#include "core/experiment/plan/plan.h"
#include "core/lab/session/watched_run.h"

#include <fmt/core.h>

namespace kernellab {
namespace {

/// The CPU device sees every launch by itself.
Result<std::optional<Instrumented>> instrumentFor(Job& job, const Schedule& schedule, bool traces) {
    if (job.report.device->kind == DeviceKind::Cpu)
        return std::nullopt;
    if (traces)
        return withTracing(*job.build.program, hostRecordsFor(schedule, *job.build.program));
    return countingIfWanted(job.build, job.report.findings);
}

std::shared_ptr<const Trace> traceOf(Job& job, protocol::Outcome& outcome) {
    Trace trace = makeTrace(std::move(outcome.log), job.report.device->kind == DeviceKind::Gpu);
    trace.program = job.build.program;
    for (const BufferHandle& buffer : job.handles)
        trace.buffers.push_back({buffer.name, outcome.addresses.at(buffer.index),
                                 buffer.count * buffer.type.size, buffer.type.size});
    if (trace.dropped > 0)
        job.report.findings.push_back(
            warning("trace-full"_id,
                    fmt::format("The trace holds {} grids, and dropped the {} after them.",
                                withCommas(kMaxTracedGrids), counted(trace.dropped, "launch", "launches"))));
    return std::make_shared<const Trace>(std::move(trace));
}

/// Leaves the trace in `trace`, if that is not null.
Status launchAll(Job& job, std::shared_ptr<const Trace>* trace) {
    const bool traces = trace != nullptr;
    if (!job.build.experiment.hasSomethingToRun())
        return fail(nothingToRun(job.build, "[[launch]]"));
    KL_ASSIGN(const Params params,
              resolveParams(job.build.experiment, job.build.request.overrides.assignments));
    KL_ASSIGN(Plan plan, makePlan({job.build.experiment, *job.build.program}, params));
    append(job.report.findings, plan.warnings);
    KL_CHECK(job.chooseDevice());
    const Schedule schedule =
        plan.launches.empty() ? plan.loop->onHost() : Schedule{.launches = plan.launches};
    KL_ASSIGN(std::optional<Instrumented> watched, instrumentFor(job, schedule, traces));
    WatchedRun run(job, std::move(watched), job.control);
    Status loaded =
        run.load(*job.build.program,
                 {.limits = plan.limits, .module = {.logsGrids = traces}, .buffers = std::move(plan.buffers)},
                 {.launches = plan.setup});
    if (job.report.load.state != StageReport::State::Done)
        return loaded;
    append(job.report.findings, run.failedInSetup());
    append(job.report.findings, job.session.runner().takeWarnings());
    for (Finding& finding : job.report.findings)
        finding.grids.clear();  // [[setup]] is in no trace.

    job.control.report({"Running"});
    auto outcome = loaded.and_then([&] { return run.run(schedule, plan.checks); });
    job.report.printed = job.session.runner().takePrinted();
    if (job.report.device->kind == DeviceKind::Gpu)
        append(job.report.findings, suspectLostOutput(job.report.printed, plan.limits.printfBytes));
    job.report.run = {outcome ? StageReport::State::Done : StageReport::State::Failed, std::nullopt};
    if (!outcome) {
        // A fault on a GPU takes its memory along. The simulator's stays as the fault left it.
        if (job.report.device->kind == DeviceKind::Cpu && job.session.runnerProcessId() != 0)
            job.report.buffers = job.handles;
        return Failure(outcome.error());
    }
    append(job.report.findings, outcome->failedLaunches);
    if (plan.launches.empty())
        job.report.steps = outcome->steps;
    if (plan.launches.empty() && schedule.repeat.until && outcome->steps == schedule.repeat.steps)
        job.report.findings.push_back(untilNotReached(*plan.loop));
    if (traces)
        *trace = traceOf(job, *outcome);
    append(job.report.findings, outcome->failedChecks);
    // The time that the simulator took says nothing about the kernels.
    job.report.run = {job.report.ok() ? StageReport::State::Done : StageReport::State::Failed,
                      outcome->timing ? std::optional(outcome->timing->wallUs / 1e3) : std::nullopt};
    return job.offerBuffers({});
}

}  // namespace

RunReport runLaunches(Session& session, const Build& build, const RunOptions& options,
                      const Control& control) {
    RunReport report;
    Job job{.session = session, .build = build, .options = options, .control = control, .report = report};
    job.perform([&] { return launchAll(job, nullptr); });
    return report;
}

RunReport traceLaunches(Session& session, const Build& build, const RunOptions& options,
                        const Control& control) {
    RunReport report;
    Job job{.session = session, .build = build, .options = options, .control = control, .report = report};
    job.perform([&] { return launchAll(job, &report.trace); });
    return report;
}

}  // namespace kernellab
