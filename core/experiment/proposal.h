#pragma once

#include "core/build/program.h"

namespace kernellab {

/// A block that runs the kernels that no other kernel launches, guessed from their signatures.
/// Empty if the program has no kernels.
std::string proposeBlock(const Program& program);

}  // namespace kernellab
