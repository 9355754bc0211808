#pragma once

#include "core/experiment/compare/strategies.h"

namespace kernellab {

/// A row for each [[launch]] that launches the step's kernels.
std::vector<Strategy> ownParents(const Plan& plan, const Program& program);

/// Warns of each other [[launch]], which Compare does not run. Doubts the contest if one seems to fill its
/// inputs.
void noteSkippedLaunches(const Plan& plan, Contest& contest);

}  // namespace kernellab
