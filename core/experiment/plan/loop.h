#pragma once

#include "core/experiment/plan/plan.h"

namespace kernellab {

/// From the table's `outputs` and `tolerance`.
Result<Compared> planCompared(const Setting& table, const Plan& plan);

/// The experiment's [loop], for a plan that has its buffers.
Result<Loop> planLoop(const PlanInputs& inputs, const Plan& plan);

/// The warning for a loop with `until` that ran all of its steps.
Finding untilNotReached(const Loop& loop);

}  // namespace kernellab
