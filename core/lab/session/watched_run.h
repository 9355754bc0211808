#pragma once

#include "core/experiment/trace/readback.h"
#include "core/lab/session/job.h"

namespace kernellab {

/// A program on the job's device, with what the lab has added to it to see its launches. The CPU device sees
/// them by itself, and needs nothing added.
class WatchedRun {
public:
    WatchedRun(Job& job, std::optional<Instrumented> watched, const Control& control)
        : job_(job), watched_(std::move(watched)), control_(control) {}

    /// Loads the program, or its watched form, and runs the [[setup]] list. With `setup.keepInputs`, every
    /// run starts from what that leaves.
    Status load(const Program& program, protocol::Setup setup, Schedule first);

    /// The outcome has the failed launches, the grid counts and the log, as far as they are watched.
    Result<protocol::Outcome> run(Schedule schedule, const std::vector<Check>& checks = {});

    const Findings& failedInSetup() const { return failedInSetup_; }

private:
    bool traces() const { return watched_ && watched_->hostLaunches; }
    Result<protocol::Outcome> ask(protocol::Execute request);

    Job& job_;
    std::optional<Instrumented> watched_;
    const Control& control_;
    Limits limits_;
    bool keepsInputs_ = false;
    int failures_ = -1;
    RecordBuffers records_;
    Findings failedInSetup_;
};

/// How many of a trace's records to set aside for the host's launches.
std::size_t hostRecordsFor(const Schedule& schedule, const Program& program);

}  // namespace kernellab
