#pragma once

#include "core/base/text/text_edits.h"
#include "core/experiment/trace/instrument.h"

namespace kernellab {

constexpr std::string_view kLowLevelLaunch = "LaunchDevice";

/// A call of cudaLaunchDevice, which names its kernel only once the arguments have been written.
bool isLowLevelLaunch(const ptx::Instruction& instruction);

/// Sends each such call of the unit through a function of its own, which counts its failures and, given
/// `hostLaunches`, records it. Gives the prototypes, which must stand before the unit's functions.
std::string watchLowLevelLaunches(const Unit& unit, std::optional<std::size_t> hostLaunches,
                                  Instrumented& result, TextEdits& edits);

}  // namespace kernellab
