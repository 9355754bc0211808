#pragma once

#include "core/compiler/program/program.h"

namespace kernellab {

/// When a kernel that is launched programmatically lets the next one be placed on the GPU.
enum class Trigger { AtEnd, AfterWait };

/// The name of a kernel's copy. `role` is "step0", "between" or the like.
std::string programmaticName(Trigger trigger, std::string_view role);

/// The PTX of a copy of the kernel that may start early, and waits for the kernel before it.
std::string programmaticCopy(const Unit& unit, const ptx::Function& kernel, Trigger trigger,
                             std::string_view role);

}  // namespace kernellab
