#pragma once

#include "core/experiment/compare/strategy_forms.h"

namespace kernellab {

/// A strategy for people to read: its generated kernels, the PTX of those that were rewritten, and in a
/// comment what the runner does through the driver API.
std::string shownCode(const StrategyForm& form, const Schedule& schedule, const CodeSubject& subject);

}  // namespace kernellab
