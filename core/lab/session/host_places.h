#pragma once

#include "core/compiler/program/program.h"

namespace kernellab {

/// Turns each place that holds a stack of the executable into the innermost line of it in the user's files.
void resolveHostPlaces(const std::vector<Location*>& places, const fs::path& executable,
                       const Program& program);

}  // namespace kernellab
