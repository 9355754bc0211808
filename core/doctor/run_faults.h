#pragma once

#include "core/build/program.h"

namespace kernellab {

/// Adds what the program's code tells about a failed run's findings.
void explainFaults(Findings& findings, const Program& program);

/// The finding for the cudaError_t that a device launch returned.
Finding lostLaunch(int cudaError);

}  // namespace kernellab
