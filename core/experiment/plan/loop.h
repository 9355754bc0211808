#pragma once

#include "core/experiment/plan/plan.h"

namespace kernellab {

/// The experiment's [loop], for a plan that has its buffers.
Result<Loop> planLoop(const PlanInputs& inputs, const Plan& plan);

/// The warning for a loop with `until` that ran all of its steps.
Finding untilNotReached(const Loop& loop);

}  // namespace kernellab
