#pragma once

#include "core/data/expression.h"
#include "core/runner/workspace.h"

namespace kernellab {

/// A schedule, readied so that running it does nothing but launch and wait. The schedule must outlive it.
class HostLoop {
public:
    static Result<HostLoop> prepare(Device& device, const Workspace& workspace, const Schedule& schedule);

    /// Runs to the end. There is a timing only if the device has real times.
    Result<protocol::Outcome> run();

private:
    HostLoop(Device& device, const Workspace& workspace, const Schedule& schedule)
        : device_(&device), workspace_(&workspace), schedule_(&schedule) {}
    Status issue();
    Result<BoundLaunch*> launchOfStep(std::int64_t step);

    Status wait(const Launch& last);

    LaunchCounts counts_;
    Device* device_;
    const Workspace* workspace_;
    const Schedule* schedule_;
    std::vector<BoundLaunch> launches_;
    std::vector<Expression> stepArguments_;
};

}  // namespace kernellab
