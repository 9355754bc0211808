#pragma once

#include "core/runner/server/workspace.h"

namespace kernellab {

/// A launch that is made in one step after another, with what changes between them worked out each time.
class StepLaunch {
public:
    /// All three must outlive it.
    static Result<StepLaunch> bind(const Launch& launch, const Repetition& repeat,
                                   const Workspace& workspace);

    /// Sets the grid and the arguments. False if the grid is empty in that step.
    Result<bool> moveTo(std::int64_t step);

    BoundLaunch& bound() { return bound_; }
    /// Each is a wait for the device.
    std::size_t readsEachStep() const { return elements_.size(); }

private:
    struct Rotating {
        std::uint64_t offset;
        std::vector<DeviceAddress> addresses;  // By step.
    };

    StepLaunch(BoundLaunch bound, const Repetition& repeat, const Workspace& workspace);
    Result<Params> readElements(std::int64_t step) const;
    Status setGrid(std::int64_t step, const Params& elements);

    BoundLaunch bound_;
    const Repetition* repeat_;
    const Workspace* workspace_;
    std::vector<Rotating> rotating_;
    std::vector<FirstElement> elements_;
    std::vector<Expression> arguments_, dimensions_;  // Of the launch's two lists of slots.
};

}  // namespace kernellab
