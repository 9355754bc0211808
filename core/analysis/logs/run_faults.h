#pragma once

#include "core/compiler/program/program.h"

namespace kernellab {

/// Error 717 has several causes. What was found in the source, `warnings`, tells which, and where.
void explainFaults(Findings& findings, const Findings& warnings);

/// A GPU does not say where a fault was, and the CPU device does.
void offerReplay(Findings& findings);

/// Under a display's watchdog, a longer time-out is no help.
void heedWatchdog(Findings& findings);

/// The finding for the cudaError_t that a device launch returned.
Finding lostLaunch(int cudaError);

/// A guess, from the amount that a GPU printed. 0 stands for the default buffer.
Findings suspectLostOutput(std::string_view printed, std::uint64_t printfBytes);

}  // namespace kernellab
