#pragma once

#include "core/experiment/compare/step_facts.h"
#include "core/experiment/plan/plan.h"

namespace kernellab {

struct Strategy {
    std::string name;
    Schedule schedule{};
    std::string whyNot{};                    // Set if it cannot apply to this step,
    std::string whyNotBuilt{};               // or should, but its code does not build.
    std::set<std::string> countedKernels{};  // Of an own parent: it must launch these as often as the loop.

    bool canRun() const { return whyNot.empty() && whyNotBuilt.empty(); }
};

/// Why a display's watchdog might end a strategy, given the time of the reference. Empty if it would not.
std::string whyTooLongForWatchdog(const Strategy& strategy, double referenceUs);

/// Every way to run a plan's loop, in one module.
struct Contest {
    std::shared_ptr<const Program> program;  // The user's, with the generated kernels.
    std::vector<BufferSpec> buffers;         // The plan's, then the lab's own.
    std::vector<Launch> setup;
    std::vector<Strategy> strategies;  // The reference comes first.
    Loop loop;
    std::vector<int> outputs;  // The buffers that are compared.
    Limits limits;
    std::vector<Check> checks;
    Findings warnings;
    std::string doubt;  // See Comparison::doubt.
};

/// The generated strategies, then the user's own parents. None for an experiment without a loop.
std::vector<std::string> strategyNames(const PlanInputs& inputs, const Params& params);

/// `inputs.experiment` must have a loop.
Result<Contest> prepareContest(const PlanInputs& inputs, const Params& params,
                               const Abilities& abilities = {});

}  // namespace kernellab
