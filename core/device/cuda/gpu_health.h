#pragma once

#include "core/base/finding.h"

namespace kernellab {

/// Warnings about whatever disturbs timings on the GPU right now. None where the driver's NVML cannot tell.
Findings gpuDisturbances(const std::string& pciBusId);

}  // namespace kernellab
