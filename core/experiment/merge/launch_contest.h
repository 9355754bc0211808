#pragma once

#include "core/experiment/compare/strategies.h"

namespace kernellab {

/// Every way to do the work of the [[launch]] list: as it is written, the user's variants, and merged.
/// `whyDependent` is what speaks against merged-independent, if anything does.
Result<Contest> prepareLaunchContest(const PlanInputs& inputs, const Params& params,
                                     const Abilities& abilities, const std::string& whyDependent);

/// The kernels of [[setup]] and [[launch]].
std::vector<std::string> kernelsOfHost(const Plan& plan);

}  // namespace kernellab
