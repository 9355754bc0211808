#pragma once

#include "core/build/program.h"

namespace kernellab {

/// Why the step kernel cannot be turned into a function that runs one of its blocks; empty if it can.
std::string whyNotAFunction(const Program& program, const std::string& step);

/// The unit's PTX, with a body for kStepFunction made from that of `step`.
std::string withStepFunction(const Unit& unit, const std::string& step);

}  // namespace kernellab
