#include "core/runner/host_loop.h"

#include "core/base/stopwatch.h"

namespace kernellab {
namespace {

/// A GPU fault has no line of its own, so it points at the launch that led to it.
template <class T>
Result<T> blame(Result<T> result, const Launch& launch) {
    if (!result)
        for (Finding& finding : result.error())
            if (finding.where.line == 0)
                finding.where = launch.where;
    return result;
}

}  // namespace

Result<HostLoop> HostLoop::prepare(Device& device, const Workspace& workspace, const Schedule& schedule) {
    HostLoop loop(device, workspace, schedule);
    for (const Launch& launch : schedule.launches) {
        KL_ASSIGN(BoundLaunch bound, blame(workspace.bind(launch), launch));
        loop.launches_.push_back(std::move(bound));
    }
    for (const StepSlot& slot : schedule.launches.at(0).stepSlots) {
        KL_ASSIGN(Expression parsed, Expression::parse(slot.expression, slot.params, "step"));
        loop.stepArguments_.push_back(std::move(parsed));
    }
    return loop;
}

Result<BoundLaunch*> HostLoop::launchOfStep(std::int64_t step) {
    BoundLaunch& bound = launches_[step % launches_.size()];
    for (std::size_t i = 0; i < stepArguments_.size(); ++i) {
        const StepSlot& slot = bound.launch->stepSlots[i];
        KL_ASSIGN(const Number value, stepArguments_[i].evaluate(step));
        storeNumber(value, slot.scalar, &bound.parameters[slot.offset]);
    }
    return &bound;
}

Status HostLoop::wait(const Launch& last) {
    ++counts_.hostWaits;
    return blame(device_->synchronize(), last);
}

Status HostLoop::issue() {
    const std::int64_t steps = schedule_->drive == Drive::InOrder ? std::ssize(launches_) : schedule_->steps;
    for (std::int64_t step = 0; step < steps; ++step) {
        KL_ASSIGN(BoundLaunch * bound, launchOfStep(step));
        KL_CHECK(blame(device_->launch(*bound), *bound->launch));
        ++counts_.hostLaunches;
        if (schedule_->drive != Drive::HostQueued && step + 1 < steps)
            KL_CHECK(wait(*bound->launch));
    }
    return {};
}

Result<protocol::Outcome> HostLoop::run() {
    counts_ = {};
    device_->markStart();
    const Stopwatch clock;
    KL_CHECK(blame(issue(), schedule_->launches.back()));
    device_->markEnd();
    KL_CHECK(wait(schedule_->launches.back()));
    const double wallUs = clock.us();
    protocol::Outcome outcome;
    outcome.counts = counts_;
    outcome.counts.deviceLaunches = device_->launchesBetweenMarks();
    outcome.failedLaunches = device_->takeFailedLaunches();
    if (const auto gpuUs = device_->usBetweenMarks())
        outcome.timing = {wallUs, *gpuUs};
    if (schedule_->errorBuffer >= 0) {
        KL_ASSIGN(const Bytes error, workspace_->read({schedule_->errorBuffer, {}, 0, 1}));
        outcome.lostLaunchError = loadAs<int>(error.data());
    }
    return outcome;
}

}  // namespace kernellab
