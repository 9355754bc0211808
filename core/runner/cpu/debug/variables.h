#pragma once

#include "core/runner/cpu/block.h"

namespace kernellab::cpu {

/// The calls that a thread is in, the innermost first, with their variables. A toolkit's functions are left
/// out. With `only`, that is the one variable to read, in the innermost call.
std::vector<DebugFrame> framesOf(Warp& warp, int lane, const std::string& only = {});

/// The numbers among the variables. `p.x` is named p_x.
Params numbersIn(const std::vector<DebugValue>& variables);

}  // namespace kernellab::cpu
