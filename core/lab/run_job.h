#pragma once

#include "core/lab/job.h"

namespace kernellab {

/// Runs the [[launch]] list.
Status runLaunches(Job& job, bool traces);

}  // namespace kernellab
