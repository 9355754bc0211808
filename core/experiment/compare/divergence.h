#pragma once

#include "core/code/ptx/module.h"

#include <functional>

namespace kernellab {

/// Whether some threads of a warp may get past the last of those instructions without it, while others
/// still come to one. In doubt, they may. `hasWholeRows` says that blockDim.x is a multiple of 32.
bool mayLeaveBefore(const ptx::Function& kernel,
                    const std::function<bool(const ptx::Instruction&)>& isMeeting, bool hasWholeRows);

}  // namespace kernellab
