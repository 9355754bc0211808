#pragma once

#include "core/experiment/compare/strategy_forms.h"

namespace kernellab {

/// What the runner does for a strategy. The subject's program must hold the form's code.
Schedule scheduleFor(Drive drive, const StrategyForm& form, const CodeSubject& subject);

}  // namespace kernellab
