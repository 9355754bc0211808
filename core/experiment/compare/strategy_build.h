#pragma once

#include "core/experiment/compare/strategy_forms.h"

namespace kernellab {

/// The subject's program with the code of all these forms in it.
Result<std::shared_ptr<const Program>> buildWithForms(const CodeSubject& subject,
                                                      const std::vector<StrategyForm>& forms);

}  // namespace kernellab
