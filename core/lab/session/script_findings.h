#pragma once

#include "core/compiler/program/program.h"
#include "core/compiler/toolkit/choice.h"
#include "core/experiment/block/experiment.h"

// What the lab makes of CUDA source that stands in Python or in a notebook.

namespace kernellab {

/// Says which strings of a script, or which cell of a notebook, the lab takes.
Findings noteWhatIsBuilt(const std::vector<SourceFile>& sources);

/// The script's own arch= counts, unless the block names one.
Findings takeArchOfScript(const SourceFile& source, TargetWish wish, Experiment& experiment);

/// Checks the names that a script asks its module for.
Findings checkLookUps(const SourceFile& source, const Program& program);

}  // namespace kernellab
