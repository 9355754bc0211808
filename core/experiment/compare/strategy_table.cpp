#include "core/experiment/compare/strategy_table.h"

#include "core/experiment/compare/strategy_forms.h"

#include <algorithm>

namespace kernellab {

namespace {

std::string firstReason(std::initializer_list<std::string> reasons) {
    const auto* given =
        std::ranges::find_if(reasons, [](const std::string& reason) { return !reason.empty(); });
    return given == reasons.end() ? std::string() : *given;
}

std::string reasonIf(bool holds, const char* reason) {
    return holds ? reason : "";
}

bool changesEachStep(const StepFacts& step) {
    return std::ranges::any_of(step.loop.launches, &Launch::changesEachStep);
}

std::string alwaysApplies(const StepFacts& /*step*/) {
    return {};
}

std::string whyNotAhead(const StepFacts& step) {
    return firstReason(
        {reasonIf(step.readsElements,
                  "It queues launches before the earlier ones have run, so it cannot read NAME[0] for them."),
         reasonIf(
             step.loop.repeat.until && step.loop.repeat.every == 1,
             "It queues steps before the earlier ones have run, so it cannot test 'until' after each. With "
             "'every', it can.")});
}

std::string whyNoGraph(const StepFacts& step) {
    constexpr std::int64_t kMaxGraphSteps = 100'000;
    const Repetition& repeat = step.loop.repeat;
    const std::int64_t built =
        repeat.until && !changesEachStep(step)
            ? std::min(repeat.steps, repeat.every * std::min(repeat.period(), repeat.steps))
            : repeat.steps;
    return firstReason(
        {whyNotAhead(step),
         reasonIf(built > kMaxGraphSteps, "A graph of more than 100,000 steps is too large to build."),
         step.hasChores() ? step.whyNoCode : ""});
}

std::string whyNotProgrammatic(const StepFacts& step) {
    return firstReason(
        {reasonIf(step.sm < 90, "Programmatic launch needs sm_90 or later."),
         reasonIf(!step.abilities.whileNodes,
                  "Programmatic launches in a graph need a driver for CUDA 12.3 (545) or later."),
         reasonIf(step.hasChildren,
                  "The wait of a programmatic launch is not promised to cover a step's children."),
         reasonIf(step.hasGridBarrier, "The step has a grid barrier, so all of it must start at once."),
         whyNoGraph(step)});
}

std::string whyNotReplayed(const StepFacts& step) {
    constexpr std::int64_t kMaxReplayedSteps = 10'000;
    return firstReason(
        {reasonIf(changesEachStep(step),
                  "A grid or an argument changes with each step, so no graph can be used twice."),
         reasonIf(
             step.loop.repeat.until.has_value(),
             "It cannot stop when 'until' holds. With 'every', graph replays the steps between two tests."),
         reasonIf(replayedForm(step).stepsPerGraph > kMaxReplayedSteps,
                  "The swaps take too many steps to repeat."),
         step.hasChores() ? step.whyNoCode : ""});
}

std::string whyNoWhileNode(const StepFacts& step) {
    const auto hasChangingGrid = [](const Launch& launch) { return !launch.gridSlots.empty(); };
    return firstReason(
        {reasonIf(!step.abilities.whileNodes, "A WHILE node needs a driver for CUDA 12.3 (545) or later."),
         reasonIf(step.hasChildren, "A step that launches children cannot stand in a WHILE node."),
         reasonIf(std::ranges::any_of(step.loop.launches, hasChangingGrid),
                  "The grids of a WHILE node's body are fixed, and this loop's change."),
         reasonIf(step.readsElements,
                  "The arguments of a WHILE node's body are fixed before NAME[0] can be read."),
         step.whyNoParent, whileNodeForm(step).holdsBodies() ? step.whyNoBodies : ""});
}

std::string whyNotCooperative(const StepFacts& step) {
    const auto isHuge = [](const Launch& launch) { return volume(launch.grid) > INT32_MAX; };
    return firstReason(
        {reasonIf(!step.abilities.cooperativeLaunch, "This GPU has no cooperative launch."),
         reasonIf(step.hasChildren, "A step that launches children cannot be part of a cooperative launch."),
         step.whyNoParent, step.whyNoBlocks,
         reasonIf(std::ranges::any_of(step.loop.launches, isHuge), "The step has too many blocks.")});
}

std::string whyNoDeviceLoop(const StepFacts& step) {
    return firstReason({step.whyNoParent,
                        reasonIf(step.loop.repeat.until.has_value(),
                                 "A parent never sees what its children write, so it cannot test 'until'."),
                        whyNotAhead(step)});
}

std::string whyNoTailChain(const StepFacts& step) {
    return firstReason(
        {step.whyNoParent,
         reasonIf(step.usesOldRuntime, "CUDA_FORCE_CDP1_IF_SUPPORTED takes tail launches away.")});
}

std::string whyNotChunked(const StepFacts& step) {
    return firstReason({whyNoTailChain(step), whyNotAhead(step)});
}

constexpr std::string_view kGraphs = "graphs";
constexpr std::string_view kDeviceLaunches = "device launches";

constexpr StrategyKind kStrategyKinds[] = {
    {.name = kReferenceStrategy,
     .launcher = Launcher::Host,
     .drive = Drive::HostSync,
     .whyNot = alwaysApplies,
     .form = hostForm,
     .ordering = "The host launches a step and waits for it before it launches the next."},
    {.name = "host-queued",
     .launcher = Launcher::Host,
     .drive = Drive::HostQueued,
     .whyNot = whyNotAhead,
     .form = hostForm,
     .ordering = "The host queues the steps in one stream, which runs them in order. It waits only to test "
                 "'until', and at the end."},
    {.name = "graph",
     .family = kGraphs,
     .drive = Drive::Graph,
     .whyNot = whyNoGraph,
     .form = graphForm,
     .ordering = "The host launches a graph, in which each launch is a node that depends on the one before."},
    {.name = "graph-programmatic",
     .family = kGraphs,
     .drive = Drive::Graph,
     .whyNot = whyNotProgrammatic,
     .form = programmaticForm,
     .ordering =
         "A graph whose kernels start as the one before exits, and then wait for its writes themselves."},
    {.name = "graph-programmatic-early",
     .family = kGraphs,
     .drive = Drive::Graph,
     .whyNot = whyNotProgrammatic,
     .form = earlyForm,
     .ordering =
         "A graph whose kernels start while the one before still works, and then wait for it themselves."},
    {.name = "graph-replayed",
     .family = kGraphs,
     .drive = Drive::Graph,
     .whyNot = whyNotReplayed,
     .form = replayedForm,
     .ordering = "The host launches one graph of about 50 steps again and again, which is quick to set up."},
    {.name = "graph-while",
     .family = kGraphs,
     .drive = Drive::GraphWhile,
     .whyNot = whyNoWhileNode,
     .form = whileNodeForm,
     .ordering = "The host launches one graph, whose WHILE node repeats a run of steps until a small kernel "
                 "ends it."},
    {.name = "cooperative",
     .whyNot = whyNotCooperative,
     .form = cooperativeForm,
     .ordering = "One kernel stays on the GPU, runs the step's blocks in turn, and has a grid barrier after "
                 "each launch."},
    {.name = "device-loop",
     .family = kDeviceLaunches,
     .launcher = Launcher::Device,
     .whyNot = whyNoDeviceLoop,
     .form = deviceLoopForm,
     .ordering = "A one-thread parent launches every step into its NULL stream, which runs them in order."},
    {.name = "device-tail-chain",
     .family = kDeviceLaunches,
     .launcher = Launcher::Device,
     .whyNot = whyNoTailChain,
     .form = tailChainForm,
     .ordering = "Each step is followed by a tail launch that starts the next, once the whole step is done."},
    {.name = "device-chunked",
     .family = kDeviceLaunches,
     .launcher = Launcher::Device,
     .whyNot = whyNotChunked,
     .form = chunkedForm,
     .ordering = "A one-thread parent launches up to 64 steps into its NULL stream, then tail-launches "
                 "itself for the next."},
};

constexpr StrategyKind kOwnParentKind{
    .name = kOwnPrefix,
    .launcher = Launcher::Device,
    .ordering = "Your own parent, launched as its [[launch]] says, orders the steps."};

constexpr StrategyKind kKindsOfLaunches[] = {
    {.name = kAsWritten,
     .launcher = Launcher::Device,
     .ordering = "Your [[launch]] list, with a grid for each launch that a kernel makes."},
    {.name = kVariantPrefix, .ordering = "Your own rewrite, as its [[variant]] says."},
    {.name = kMerged,
     .launcher = Launcher::Device,
     .ordering = "Launches only write records. A kernel then runs them in a few grids, in the order that "
                 "CUDA promises."},
    {.name = kMergedFromHost,
     .launcher = Launcher::Host,
     .ordering = "Launches only write records. The host then runs them in a few grids, in the order that "
                 "CUDA promises."},
    {.name = kMergedIndependent,
     .ordering = "Merged, on the assumption that different threads' children do not depend on each other."},
};

// A result file can come from a later release.
constexpr StrategyKind kUnknownKind{.name = "unknown"};

}  // namespace

std::span<const StrategyKind> strategyKinds() {
    return kStrategyKinds;
}

bool isUsersOwn(std::string_view strategy) {
    return isOwnParent(strategy) || strategy.starts_with(kVariantPrefix) || strategy == kReferenceStrategy ||
           strategy == kAsWritten;
}

const StrategyKind& kindOfStrategy(std::string_view name) {
    for (const StrategyKind& kind : kStrategyKinds)
        if (kind.name == name || (!name.empty() && kind.family == name))
            return kind;
    for (const StrategyKind& kind : kKindsOfLaunches)
        if (kind.name == (name.starts_with(kVariantPrefix) ? kVariantPrefix : name))
            return kind;
    return isOwnParent(name) ? kOwnParentKind : kUnknownKind;
}

}  // namespace kernellab
