#pragma once

#include "core/experiment/compare/referee.h"
#include "core/lab/session/job.h"

namespace kernellab {

/// Runs instrumented forms of a contest on a GPU, before the plain one is loaded and timed.
Result<Observations> observeOnGpu(Job& job, const Contest& contest, const Params& params,
                                  const Control& control);

}  // namespace kernellab
