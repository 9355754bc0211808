#pragma once

#include "core/experiment/plan/plan.h"

namespace kernellab {

/// The kernel that the source calls `written`: `walk`, `ns::walk`, `sum<float, 256>`, or its symbol.
/// Among overloads, the one with that many parameters.
Result<const Symbol*> findKernel(const Program& program, const std::string& written,
                                 std::size_t argumentCount);

/// A launch, checked against its kernel's signature. One of a loop's step may have an empty grid.
Result<Launch> planLaunch(const Setting& table, const PlanInputs& inputs, const Plan& plan, bool isStep);

/// How C++ names a kernel that the run settings call `written`.
std::string nameFromGlobalScope(const std::string& symbol, const std::string& written);

/// A launch of one thread whose parameters are laid out and zero.
Launch blankLaunch(const Symbol& kernel);

}  // namespace kernellab
