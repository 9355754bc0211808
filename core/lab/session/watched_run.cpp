#include "core/lab/session/watched_run.h"
#include "core/analysis/logs/run_faults.h"

namespace kernellab {

Result<protocol::Outcome> WatchedRun::ask(protocol::Execute request) {
    request.readBack = failures_;
    if (failures_ >= 0)
        request.clearFirst.push_back(failures_);
    KL_ASSIGN(protocol::Outcome outcome,
              job_.session.runner().ask<protocol::Outcome>(request, job_.options.timeoutSeconds, control_));
    if (watched_) {
        outcome.failedLaunches = readFailures(*watched_, outcome.readBack, limits_);
        outcome.gridCounts = readGridCounts(*watched_, outcome.readBack);
    }
    return outcome;
}

Status WatchedRun::load(const Program& program, protocol::Setup setup, Schedule first) {
    limits_ = setup.limits;
    keepsInputs_ = setup.keepInputs;
    if (watched_)
        failures_ = addFailureBuffer(*watched_, setup.buffers);
    if (traces()) {
        records_ = addRecordBuffers(setup.buffers);
        addRecordParameter(first.launches);
    }
    KL_CHECK(job_.load(watched_ ? *watched_->program : program, std::move(setup), control_));

    const std::string keepAs = keepsInputs_ ? protocol::kInputs : "";
    if (!first.launches.empty()) {
        control_.report({"Setting up"});
        const bool isMerged = first.stateBuffer >= 0;
        KL_ASSIGN(const protocol::Outcome outcome,
                  ask({.schedule = std::move(first), .keepAs = keepAs, .skipsChecks = isMerged}));
        if (outcome.lostLaunchError != 0)
            return fail(lostLaunch(outcome.lostLaunchError));
        failedInSetup_ = outcome.failedLaunches;
    }
    if (traces())
        KL_CHECK(ask({.schedule = timerMeasurement(),
                      .keepAs = keepAs,
                      .clearFirst = {records_.records, records_.ends}}));
    return {};
}

Result<protocol::Outcome> WatchedRun::run(Schedule schedule, const std::vector<Check>& checks) {
    if (traces()) {
        addRecordParameter(schedule.launches);
        schedule.numberedLaunches = static_cast<std::uint32_t>(*watched_->hostLaunches);
    }
    KL_ASSIGN(protocol::Outcome outcome, ask({.schedule = std::move(schedule),
                                              .startFrom = keepsInputs_ ? protocol::kInputs : "",
                                              .checks = checks}));
    if (traces()) {
        const auto read = [this](int buffer, const ElementRange& range) {
            return job_.session.read({.index = buffer, .load = job_.session.currentLoad()}, range, control_);
        };
        KL_ASSIGN(outcome.log, readRecords(*watched_, std::move(outcome.log), records_, read));
    }
    return outcome;
}

std::size_t hostRecordsFor(const Schedule& schedule, const Program& program) {
    if (schedule.drive == Drive::InOrder || schedule.drive == Drive::Queued)
        return schedule.launches.size();
    return std::min<std::size_t>(schedule.repeat.steps * schedule.launches.size(),
                                 launchesChildren(program) ? kMaxTracedGrids / 4 : kMaxTracedGrids);
}

}  // namespace kernellab
