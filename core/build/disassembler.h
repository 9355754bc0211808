#pragma once

#include "core/build/program.h"

#include <stop_token>

namespace kernellab {

/// The SASS of the user's functions. Takes half a second or more, unless it is in the cache.
/// When there is none, the finding says why.
Result<Listing> disassemble(const Program& program, const std::stop_token& stop = {});

/// Fails, saying why, when the program has no machine code.
Status requireMachineCode(const Program& program);

}  // namespace kernellab
