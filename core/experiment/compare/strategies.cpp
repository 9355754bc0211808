#include "core/experiment/compare/strategies.h"

#include "core/base/text/demangle.h"
#include "core/experiment/compare/own_parents.h"
#include "core/experiment/compare/schedules.h"
#include "core/experiment/compare/strategy_build.h"
#include "core/experiment/compare/strategy_table.h"
#include "core/experiment/compare/without_launches.h"
#include "core/experiment/compare/written_variables.h"
#include "core/experiment/plan/module_image.h"
#include "core/experiment/plan/types.h"

#include <algorithm>
#include <fmt/core.h>

namespace kernellab {
namespace {

/// A strategy as it applies to one loop.
struct Recipe {
    const StrategyKind& kind;
    StrategyForm form;
    std::string whyNot;
    std::string whyNotBuilt{};
};

Result<std::shared_ptr<const Program>> buildRecipes(const CodeSubject& subject,
                                                    const std::vector<Recipe>& recipes) {
    std::vector<StrategyForm> forms;
    for (const Recipe& recipe : recipes)
        if (recipe.whyNot.empty() && recipe.whyNotBuilt.empty())
            forms.push_back(recipe.form);
    return buildWithForms(subject, forms);
}

/// The host can do without the kernel between the steps.
void giveUpCode(Recipe& recipe, const Findings& why) {
    if (recipe.kind.launcher == Launcher::Host)
        recipe.form = {};
    else if (recipe.whyNot.empty() && recipe.whyNotBuilt.empty() &&
             (!recipe.form.pieces.empty() || recipe.form.trigger))
        recipe.whyNotBuilt = why[0].message;
}

/// Code that does not build costs only the strategies that need it.
std::shared_ptr<const Program> buildWhatCanBe(const CodeSubject& subject, std::vector<Recipe>& recipes) {
    if (const auto all = buildRecipes(subject, recipes))
        return *all;
    for (Recipe& recipe : recipes)
        if (const auto alone = buildRecipes(subject, {recipe}); !alone)
            giveUpCode(recipe, alone.error());
    const auto others = buildRecipes(subject, recipes);
    if (others)
        return *others;
    for (Recipe& recipe : recipes)
        giveUpCode(recipe, others.error());
    return std::make_shared<Program>(subject.program);
}

Strategy strategyFrom(const Recipe& recipe, const CodeSubject& subject) {
    Strategy strategy{.name = std::string(recipe.kind.name), .whyNot = recipe.whyNot};
    if (!recipe.whyNotBuilt.empty())
        strategy.failure = {error("compiler"_id, recipe.whyNotBuilt)};
    if (strategy.canRun())
        strategy.schedule = scheduleFor(recipe.kind.drive, recipe.form, subject);
    return strategy;
}

}  // namespace

bool Contest::isOfLoop() const {
    return reference() == kReferenceStrategy;
}

void addVariablesAndOutputs(const Program& own, Contest& contest) {
    std::set<std::string> written = variablesWrittenBy(*contest.program, contest.loop);
    for (int index = 0; index < std::ssize(contest.buffers); ++index) {
        written.erase(contest.buffers[index].variable);
        if (!contest.buffers[index].internal)
            contest.outputs.push_back(index);
    }
    for (BufferSpec& variable : variablesAsBuffers(*contest.program)) {
        if (!contest.loop.compared.outputs && written.contains(variable.variable)) {
            contest.outputs.push_back(static_cast<int>(contest.buffers.size()));
            // One that cannot be named, such as a function's static, is compared as bytes.
            if (const auto type = resolveVariableType(own, shortName(variable.variable));
                type && variable.count % type->size == 0) {
                variable.type = *type;
                variable.count /= type->size;
            }
        }
        contest.buffers.push_back(std::move(variable));
    }
    contest.outputs = contest.loop.compared.outputs.value_or(contest.outputs);
}

std::string whyTooLongForWatchdog(const Strategy& strategy, double referenceUs) {
    // Watchdogs allow two to five seconds, and a loop on the device can take several times the host's time.
    constexpr double kSafeUs = 500'000;
    const bool isOneKernel = !isOwnParent(strategy.name) && strategy.schedule.drive == Drive::InOrder;
    if (!isOneKernel || referenceUs < kSafeUs)
        return {};
    return fmt::format("It is one kernel for all steps, which took the host {:.1f} s, and this GPU's display "
                       "ends long kernels. Use fewer steps.",
                       referenceUs / 1e6);
}

std::vector<std::string> strategyNames(const PlanInputs& inputs, const Params& params) {
    const Result<Plan> plan = makePlan({inputs.experiment, inputs.program, false}, params);
    if (!plan || !plan->loop)
        return {};
    std::vector<std::string> names;
    for (const StrategyKind& kind : strategyKinds())
        names.emplace_back(kind.name);
    for (const Strategy& parent : ownParents(*plan, inputs.program))
        names.push_back(parent.name);
    return names;
}

Result<Contest> prepareContest(const PlanInputs& inputs, const Params& params, const Abilities& abilities) {
    KL_ASSIGN(Plan draft, makePlan({inputs.experiment, inputs.program, false}, params));
    const std::size_t ofPlan = draft.buffers.size();
    const LoopParameter parameter(*draft.loop, draft.buffers);
    StepFacts step = factsOf(inputs.program, *draft.loop, draft.buffers, parameter.bytes());
    step.abilities = abilities;
    std::vector<Recipe> recipes;
    for (const StrategyKind& kind : strategyKinds())
        recipes.push_back({.kind = kind,
                           .form = kind.form(step),
                           .whyNot = kind.launcher == Launcher::Device && !abilities.deviceLaunches
                                         ? kWhyNoDeviceLaunches
                                         : kind.whyNot(step)});

    Contest contest;
    contest.program = buildWhatCanBe({inputs.program, *draft.loop, draft.buffers, parameter}, recipes);
    KL_ASSIGN(Plan plan, makePlan({inputs.experiment, *contest.program}, params));
    contest.setup = plan.setup;
    contest.loop = *plan.loop;
    contest.limits = plan.limits;
    contest.checks = plan.checks;
    contest.warnings = plan.warnings;
    noteSkippedLaunches(plan, contest);
    contest.buffers = std::move(plan.buffers);
    for (std::size_t i = ofPlan; i < draft.buffers.size(); ++i)
        contest.buffers.push_back(std::move(draft.buffers[i]));
    addVariablesAndOutputs(inputs.program, contest);

    for (const Recipe& recipe : recipes)
        contest.strategies.push_back(
            strategyFrom(recipe, {*contest.program, contest.loop, contest.buffers, parameter}));
    std::ranges::move(ownParents(plan, *contest.program), std::back_inserter(contest.strategies));
    if (!abilities.deviceLaunches) {
        for (Strategy& strategy : contest.strategies)
            if (isOwnParent(strategy.name))
                strategy.whyNot = kWhyNoDeviceLaunches;
        contest.program = withoutDeviceLaunches(*contest.program);
    }
    return contest;
}

}  // namespace kernellab
