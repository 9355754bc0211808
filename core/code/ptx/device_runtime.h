#pragma once

#include "core/code/ptx/module.h"

#include <string_view>

namespace kernellab::ptx {

// The device runtime has two sets of names. __cudaCDP2LaunchDeviceV2 is today's, and cudaLaunchDeviceV2 is
// what CUDA_FORCE_CDP1_IF_SUPPORTED gives.

/// "LaunchDeviceV2" for either. Empty for any other symbol.
std::string_view runtimeCallOf(std::string_view symbol);

/// The same for what an instruction calls.
std::string_view runtimeCallOf(const Instruction& instruction);

bool usesDeviceRuntime(const Module& module);

/// The symbol of that call, in the set that the module uses.
std::string runtimeSymbolIn(const Module& module, std::string_view call);

}  // namespace kernellab::ptx
