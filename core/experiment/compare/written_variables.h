#pragma once

#include "core/experiment/plan/plan.h"

namespace kernellab {

/// The symbols of the __device__ variables that a step may write. In doubt, it may.
std::set<std::string> variablesWrittenBy(const Program& program, const Loop& loop);

}  // namespace kernellab
