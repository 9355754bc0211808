#pragma once

#include "core/experiment/compare/strategy_forms.h"

namespace kernellab {

/// What is added to the user's program.
struct Additions {
    std::vector<std::string> kernels;  // The step's symbols.
    std::string code;                  // For the end of the first one's file. It may call their bodies.
    bool isReshaped = false;           // See whyNotBlockByBlock().
    std::set<Trigger> triggers{};      // Programmatic copies of the kernels.
};

Result<std::shared_ptr<const Program>> buildWithAdditions(const Program& program, const Additions& additions);

/// The subject's program with the code of all these forms in it.
Result<std::shared_ptr<const Program>> buildWithForms(const CodeSubject& subject,
                                                      const std::vector<StrategyForm>& forms);

}  // namespace kernellab
