#include "core/experiment/compare/strategy_forms.h"

#include <algorithm>

namespace kernellab {
namespace {

void addForEachLaunch(const StepFacts& step, const char* piece, StrategyForm& form) {
    for (int launch = 0; launch < std::ssize(step.loop.launches); ++launch)
        form.pieces.push_back({piece, launch});
}

/// So that each stretch of that length has the same arguments.
std::int64_t wholePeriodsNear(std::int64_t wanted, const Repetition& repeat) {
    const std::int64_t period = repeat.period();
    if (period > repeat.steps)
        return repeat.steps;
    return std::max<std::int64_t>(1, std::min(wanted, repeat.steps) / period) * period;
}

StrategyForm parentForm(const StepFacts& step, const std::vector<CodePiece>& own) {
    StrategyForm form = hostForm(step);
    addForEachLaunch(step, "preparing", form);
    addForEachLaunch(step, "starting", form);
    form.pieces.push_back({"checking"});
    form.pieces.insert(form.pieces.end(), own.begin(), own.end());
    form.kernel = "lab_" + own.back().name;
    return form;
}

}  // namespace

bool StrategyForm::has(const CodePiece& piece) const {
    return std::ranges::count(pieces, piece) > 0;
}

bool StrategyForm::holdsBodies() const {
    return std::ranges::any_of(
        pieces, [](const CodePiece& piece) { return piece.name == "calling" || piece.name == "blocks"; });
}

StrategyForm hostForm(const StepFacts& step) {
    if (!step.hasChores() || !step.whyNoCode.empty())
        return {};
    StrategyForm form{.pieces = {{"deciding"}, {"between"}}};
    if (step.hasLargeZero)
        form.pieces.push_back({"clearing"});
    return form;
}

StrategyForm graphForm(const StepFacts& step) {
    StrategyForm form = hostForm(step);
    const Repetition& repeat = step.loop.repeat;
    form.stepsPerGraph = repeat.until ? repeat.every : repeat.steps;
    return form;
}

StrategyForm programmaticForm(const StepFacts& step) {
    StrategyForm form = graphForm(step);
    form.trigger = Trigger::AtEnd;
    return form;
}

StrategyForm earlyForm(const StepFacts& step) {
    StrategyForm form = graphForm(step);
    form.trigger = Trigger::AfterWait;
    return form;
}

StrategyForm replayedForm(const StepFacts& step) {
    constexpr std::int64_t kReplayedSteps = 50;
    StrategyForm form = hostForm(step);
    form.stepsPerGraph = wholePeriodsNear(kReplayedSteps, step.loop.repeat);
    return form;
}

/// Each turn of a WHILE node costs as much as three small kernels, so a body holds many steps. Where `until`
/// can end the loop inside a body, each kernel first asks whether it has. Those that then do nothing are
/// wasted, so such a body is shorter.
StrategyForm whileNodeForm(const StepFacts& step) {
    constexpr std::int64_t kPlainSteps = 40;
    constexpr std::int64_t kAskingSteps = 8;
    constexpr std::int64_t kMostSteps = 200;
    const Repetition& repeat = step.loop.repeat;
    const bool canEndAtTests =
        repeat.every % repeat.period() == 0 && repeat.steps % repeat.every == 0 && repeat.every <= kMostSteps;
    const bool isWorthAsking = repeat.every < kAskingSteps / 2 && step.whyNoBodies.empty();
    const bool asks = repeat.until ? !canEndAtTests || isWorthAsking : repeat.period() > kMostSteps;

    StrategyForm form = hostForm(step);
    form.pieces.push_back({"deciding"});
    for (int launch = 0; launch < std::ssize(step.loop.launches); ++launch)
        if (asks || step.loop.launches[launch].changesEachStep())
            for (const char* piece : {"preparing", "calling", "while_step"})
                form.pieces.push_back({piece, launch});
    if (asks && step.hasChores())
        form.pieces.push_back({"while_between"});
    form.pieces.push_back({"while_end"});
    if (asks)
        form.stepsPerGraph = std::min(kAskingSteps, repeat.steps);
    else
        form.stepsPerGraph = repeat.until ? repeat.every : wholePeriodsNear(kPlainSteps, repeat);
    return form;
}

StrategyForm cooperativeForm(const StepFacts& step) {
    StrategyForm form{.kernel = "lab_cooperative", .shape = StrategyForm::Shape::Resident};
    if (step.hasChores())
        form.pieces.push_back({"deciding"});
    form.pieces.push_back({"barrier"});
    addForEachLaunch(step, "preparing", form);
    addForEachLaunch(step, "blocks", form);
    form.pieces.push_back({"cooperative"});
    return form;
}

StrategyForm deviceLoopForm(const StepFacts& step) {
    return parentForm(step, {{"queueing"}, {"device_loop"}});
}

StrategyForm tailChainForm(const StepFacts& step) {
    // A step's own tail launches would come after that of the next step, and chores need a thread between
    // the steps.
    const std::vector<Launch>& launches = step.loop.launches;
    if (launches.size() > 1 || !launches[0].gridSlots.empty() || step.readsElements || step.hasChores() ||
        step.hasChildren || !step.whyNoBodies.empty())
        return parentForm(step, {{"parent_chain"}});
    return {.pieces = {{"preparing"}, {"calling"}, {"step_chain"}},
            .kernel = "lab_step_chain",
            .shape = StrategyForm::Shape::OfStep};
}

StrategyForm chunkedForm(const StepFacts& step) {
    return parentForm(step, {{"queueing"}, {"device_chunked"}});
}

}  // namespace kernellab
