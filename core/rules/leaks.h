#pragma once

#include "core/build/program.h"
#include "core/rules/program_flow.h"

namespace kernellab {

/// Warnings for pointers to local or shared memory that reach a child: as an argument, in a struct, through
/// device functions, or through memory that the child is given.
Findings findLeakedPointers(const Program& program, ProgramFlow& flows);

}  // namespace kernellab
