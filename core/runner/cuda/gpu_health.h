#pragma once

#include "core/base/text/finding.h"
#include <array>

namespace kernellab {

/// Warnings about whatever disturbs timings on the GPU right now. None where the driver's NVML cannot tell.
Findings gpuDisturbances(const std::string& pciBusId, const std::array<char, 16>& uuid);

}  // namespace kernellab
