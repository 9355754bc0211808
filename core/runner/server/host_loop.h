#pragma once

#include "core/runner/server/step_launch.h"

namespace kernellab {

/// A schedule, readied so that running it does nothing but launch and wait.
class HostLoop {
public:
    static Result<std::unique_ptr<HostLoop>> prepare(Device& device, const Workspace& workspace,
                                                     Schedule schedule);

    /// Runs to the end. There is a timing only if the device has real times. `afterWaits` is called now and
    /// then, when the device is idle.
    Result<protocol::Outcome> run(const std::function<void()>& afterWaits = {});

    /// Builds the graphs a few times more, since the first building can take four times as long as the next.
    /// It belongs after the timed runs: on an H100, a graph that replaces another runs up to 20 % slower.
    Result<double> medianSetupUs();

private:
    /// Stretches of steps with the same key make the same launches, and share a graph.
    using GraphKey = std::pair<std::int64_t, bool>;

    HostLoop(Device& device, const Workspace& workspace, Schedule schedule)
        : observer_(device.observer()), stream_(workspace.stream()), workspace_(workspace),
          schedule_(std::move(schedule)) {}

    Status bindAll();
    Result<double> buildAndTime();
    Status buildGraphs();
    Status buildWhileGraph();
    std::int64_t stepsPerStretch() const;
    GraphKey keyOfStretch(std::int64_t first) const;

    Status launch(StepLaunch& launch, std::int64_t step);
    void number(BoundLaunch& bound);
    Status launchSteps(std::int64_t first, std::int64_t end);
    Status clearFor(std::int64_t step);
    Status prepareOnHost(std::int64_t step);
    Result<bool> goesOnAfter(std::int64_t step);
    Status issueList(const std::function<void()>& afterWaits);
    Result<bool> followOrders(const Launch& giver);
    Status issueQueued();
    Status issueLoop(const std::function<void()>& afterWaits);
    Status readState();

    LaunchObserver* observer_;
    Stream& stream_;
    const Workspace& workspace_;
    Schedule schedule_;  // Orders change the shapes in its body.
    std::vector<StepLaunch> launches_, body_;
    std::optional<StepLaunch> between_, clearing_;
    std::map<GraphKey, std::unique_ptr<Graph>> graphs_;
    double setupUs_ = 0;
    protocol::Outcome outcome_;
};

}  // namespace kernellab
