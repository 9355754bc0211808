#pragma once

#include "core/experiment/compare/step_facts.h"
#include "core/experiment/plan/plan.h"

namespace kernellab {

/// One of several schedules, of which the fastest stands for the strategy.
struct Shape {
    std::string description;
    Schedule schedule;
};

struct Strategy {
    std::string name;
    Schedule schedule{};
    std::string whyNot{};                    // Set if it cannot apply to this step,
    Findings failure{};                      // or should, but its code does not build.
    std::set<std::string> countedKernels{};  // Of an own parent: it must launch these as often as the loop.
    std::size_t heat = 0;  // 0 for the contest's own program, and from 1 one of its further heats.
    std::vector<Shape> shapes{};
    std::string whyUnranked{};  // Set if its output would prove nothing.

    bool canRun() const { return whyNot.empty() && failure.empty() && whyUnranked.empty(); }
};

/// Why a display's watchdog might end a strategy, given the time of the reference. Empty if it would not.
std::string whyTooLongForWatchdog(const Strategy& strategy, double referenceUs);

/// What is loaded for some of a contest's strategies. Its buffers begin with the contest's.
struct Heat {
    std::shared_ptr<const Program> program;
    Limits limits;
    std::vector<BufferSpec> buffers;
    Schedule setup{};
    std::string code{};                        // What the lab has generated.
    std::function<Result<Heat>()> enlarged{};  // With more room for merged launches.
};

/// Every way to run a plan's loop, or its list of launches, which then counts as a loop of one step.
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
    std::vector<Heat> furtherHeats{};

    const std::string& reference() const { return strategies.at(0).name; }
    bool isOfLoop() const;
    Heat ownHeat() const {
        return {.program = program, .limits = limits, .buffers = buffers, .setup = {.launches = setup}};
    }
};

/// Adds the program's variables, so that each strategy starts from the same values, and picks the outputs.
/// `own` is the user's program, which can be asked for types.
void addVariablesAndOutputs(const Program& own, Contest& contest);

/// The generated strategies, then the user's own parents. None for an experiment without a loop.
std::vector<std::string> strategyNames(const PlanInputs& inputs, const Params& params);

/// `inputs.experiment` must have a loop.
Result<Contest> prepareContest(const PlanInputs& inputs, const Params& params,
                               const Abilities& abilities = {});

}  // namespace kernellab
