#include "core/lab/session/independence.h"

#include "core/experiment/merge/launch_contest.h"
#include "core/experiment/merge/survey.h"
#include "core/lab/session/watched_run.h"

#include <fmt/core.h>

namespace kernellab {
namespace {

/// Gives the checks' warnings.
Result<Findings> runWithSplitStreams(const Job& job, const Plan& plan) {
    Session session;
    const RunOptions options{.device = DeviceChoice::Cpu, .timeoutSeconds = job.options.timeoutSeconds};
    Report report;
    Job test{
        .session = session, .build = job.build, .options = options, .control = job.control, .report = report};
    KL_CHECK(test.chooseDevice());
    KL_CHECK(WatchedRun(test, std::nullopt, job.control)
                 .load(*job.build.program, {.limits = plan.limits, .buffers = plan.buffers},
                       {.launches = plan.setup}));
    session.runner().takeWarnings();
    KL_ASSIGN(
        const protocol::Outcome outcome,
        session.runner().ask<protocol::Outcome>(protocol::Execute{.schedule = {.launches = plan.launches},
                                                                  .order = Order{.splitsNullStream = true}},
                                                options.timeoutSeconds, job.control));
    if (!outcome.failedLaunches.empty())
        return Failure(outcome.failedLaunches);
    return session.runner().takeWarnings();
}

}  // namespace

Result<std::string> testIndependence(const Job& job) {
    const Result<Plan> plan = resolveParams(job.build.experiment, {}).and_then([&job](const Params& own) {
        return makePlan({job.build.experiment, *job.build.program}, own);
    });
    if (plan &&
        surveyLaunches(*job.build.program, kernelsOfHost(*plan)).value_or(LaunchSurvey()).children.empty())
        return std::string();
    job.control.report({"Testing whether threads are independent"});
    const Result<Findings> found =
        plan.and_then([&job](const Plan& own) { return runWithSplitStreams(job, own); });
    if (!found && hasFinding(found.error(), "stopped"_id))
        return Failure(found.error());
    if (!found)
        return "Its assumption could not be tested on the CPU simulator, at the file's own params. " +
               found.error()[0].message;
    for (const Finding& finding : *found) {
        if (finding.id == "checks-incomplete"_id)
            return "Its assumption could not be tested. " + finding.message;
        if (finding.id == "data-race"_id)
            return fmt::format("The race checker objects to its assumption: if different threads' children "
                               "run side by side, line {} races with line {}.",
                               finding.where.line,
                               finding.related.empty() ? finding.where.line : finding.related[0].where.line);
    }
    return std::string();
}

}  // namespace kernellab
