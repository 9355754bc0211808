#pragma once

#include "core/experiment/compare/generated_code.h"
#include "core/experiment/compare/programmatic.h"
#include "core/experiment/compare/step_facts.h"

namespace kernellab {

/// How a strategy runs one loop, and the code that it needs for that.
struct StrategyForm {
    enum class Shape { OneThread, OfStep, Resident };

    std::vector<CodePiece> pieces{};

    // Where one generated kernel runs the whole loop.
    std::string kernel{};
    Shape shape = Shape::OneThread;

    // Where the host or a graph launches each kernel.
    std::optional<Trigger> trigger{};
    std::int64_t stepsPerGraph = 0;  // Or in a WHILE node's body.

    bool has(const CodePiece& piece) const;
    bool holdsBodies() const;
};

StrategyForm hostForm(const StepFacts& step);
StrategyForm graphForm(const StepFacts& step);
StrategyForm programmaticForm(const StepFacts& step);
StrategyForm earlyForm(const StepFacts& step);
StrategyForm replayedForm(const StepFacts& step);
StrategyForm whileNodeForm(const StepFacts& step);
StrategyForm cooperativeForm(const StepFacts& step);
StrategyForm deviceLoopForm(const StepFacts& step);
StrategyForm tailChainForm(const StepFacts& step);
StrategyForm chunkedForm(const StepFacts& step);

}  // namespace kernellab
