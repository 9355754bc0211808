#include "core/experiment/plan/loop.h"

#include "core/base/text/strings.h"
#include "core/experiment/block/keys.h"
#include "core/experiment/plan/launches.h"
#include "core/experiment/plan/values.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

constexpr std::int64_t kMaxSteps = 1'000'000'000;
constexpr std::size_t kMaxLaunchesOfStep = 256;

Result<std::vector<int>> findBuffers(const Setting& names, const Plan& plan) {
    std::vector<int> buffers;
    for (const Setting* name : names.asList()) {
        KL_ASSIGN(const int buffer, findBuffer(*name, plan));
        buffers.push_back(buffer);
    }
    return buffers;
}

/// `swap` is one list of buffers, or a list of such lists.
Result<std::vector<std::vector<int>>> planRotations(const Setting& swap, const Plan& plan) {
    const bool isNested = swap.kind == Setting::Kind::Array &&
                          (swap.items.empty() || swap.items[0].kind == Setting::Kind::Array);
    std::vector<std::vector<int>> rotations;
    std::set<int> seen;
    for (const Setting* names : isNested ? swap.asList() : std::vector{&swap}) {
        if (names->kind != Setting::Kind::Array || names->items.size() < 2)
            return names->mistake(
                R"('swap' names two or more buffers, as in ["a", "b"], or a list of such lists.)");
        KL_ASSIGN(std::vector<int> rotation, findBuffers(*names, plan));
        for (const int buffer : rotation) {
            if (!seen.insert(buffer).second)
                return names->mistake("A buffer can stand in 'swap' only once.");
            if (plan.buffers[buffer].type != plan.buffers[rotation[0]].type)
                return names->mistake("Buffers that are swapped must have the same type.");
        }
        rotations.push_back(std::move(rotation));
    }
    return rotations;
}

Result<std::vector<int>> planZero(const Setting& zero, const Repetition& repeat, const Plan& plan) {
    KL_ASSIGN(std::vector<int> buffers, findBuffers(zero, plan));
    for (const int buffer : buffers)
        for (const int storage : repeat.storagesOf(buffer))
            if (plan.buffers[storage].count != plan.buffers[buffer].count)
                return zero.mistake(
                    fmt::format("'{}' is cleared and swapped with '{}', so the two need the same count.",
                                plan.buffers[buffer].name, plan.buffers[storage].name));
    return buffers;
}

struct Condition {
    std::string name, test, limit;
};

/// "done", which stands for "done != 0", or a comparison such as "residual < 1e-6".
Condition splitCondition(const std::string& text) {
    const std::size_t start = std::min(text.find_first_of("<>=!"), text.size());
    const std::size_t end = std::min(text.find_first_not_of("<>=!", start), text.size());
    std::string name(trim(text.substr(0, start)));
    if (name.ends_with("[0]"))
        name.resize(name.size() - 3);
    if (start == text.size())
        return {name, "!=", "0"};
    return {name, text.substr(start, end - start), text.substr(end)};
}

Result<Until> planUntil(const Setting& condition, const Setting* reset, const Plan& plan) {
    KL_ASSIGN(const Condition parts, condition.asText().map(splitCondition));
    Setting name = condition;
    Setting limit = condition;
    name.text = parts.name;
    limit.text = parts.limit;
    Until until{.test = parts.test};
    if (name.text.empty() || !contains(" < <= > >= == != ", " " + until.test + " "))
        return condition.mistake(
            R"('until' names a flag, as in "done", or compares a buffer, as in "residual < 1e-6".)");
    KL_ASSIGN(until.buffer, findBuffer(name, plan));
    const BufferSpec& buffer = plan.buffers[until.buffer];
    until.scalar = buffer.type.fields[0].scalar;
    if (!startsWithPlainNumber(buffer))
        return condition.mistake(fmt::format(
            "'until' reads the first element of '{}', which must be an integer, a float or a double.",
            buffer.name));
    KL_ASSIGN(const Number value, limit.asNumber(plan.params));
    until.limit = value.asReal();
    if (!reset || reset->kind != Setting::Kind::Flag || reset->flag) {
        KL_ASSIGN(const Number to,
                  reset && reset->kind != Setting::Kind::Flag ? reset->asNumber(plan.params) : Number());
        until.reset = to.asReal();
    }
    return until;
}

Result<Repetition> planRepetition(const Setting& table, const Plan& plan) {
    Repetition repeat;
    KL_ASSIGN(const Setting* steps, table.require("steps"));
    KL_ASSIGN(repeat.steps, steps->asInteger(plan.params, 1, kMaxSteps));
    if (const Setting* swap = table.find("swap")) {
        KL_ASSIGN(repeat.rotations, planRotations(*swap, plan));
    }
    if (const Setting* zero = table.find("zero")) {
        KL_ASSIGN(repeat.zero, planZero(*zero, repeat, plan));
    }
    if (const Setting* until = table.find("until")) {
        KL_ASSIGN(repeat.until, planUntil(*until, table.find("reset"), plan));
    }
    if (const Setting* every = table.find("every")) {
        if (!repeat.until)
            return every->mistake("'every' says how often 'until' is tested, and this loop has no 'until'.");
        KL_ASSIGN(repeat.every, every->asInteger(plan.params, 1, kMaxSteps));
    }
    return repeat;
}

Status checkKeys(const Setting& table) {
    std::vector<std::string> keys = keysOfSection("loop");
    keys.emplace_back("launch");
    KL_CHECK(table.allowOnly(keys));
    const Setting* list = table.find("launch");
    if (!list)
        return {};
    for (const std::string& key : keysOfSection("launch"))
        if (const Setting* own = table.find(key))
            return own->mistake(
                fmt::format("This loop has a [[loop.launch]] list, so '{}' belongs in that.", key));
    if (list->asList().size() > kMaxLaunchesOfStep)
        return list->mistake(fmt::format("A step can have up to {} launches.", kMaxLaunchesOfStep));
    for (const Setting* launch : list->asList()) {
        // TOML gives a key to the last heading above it.
        for (const std::string& key : keysOfSection("loop"))
            if (const Setting* stray = launch->find(key);
                stray && std::ranges::count(keysOfSection("launch"), key) == 0)
                return stray->mistake(
                    fmt::format("'{}' belongs to the whole loop. Put it under [loop], above "
                                "the first [[loop.launch]].",
                                key));
        KL_CHECK(launch->allowOnly(keysOfSection("launch")));
    }
    return {};
}

}  // namespace

Result<Compared> planCompared(const Setting& table, const Plan& plan) {
    Compared compared;
    if (const Setting* outputs = table.find("outputs")) {
        KL_ASSIGN(compared.outputs, findBuffers(*outputs, plan));
        if (compared.outputs->empty())
            return outputs->mistake("'outputs' must name a buffer, or nothing would be compared.");
    }
    if (const Setting* tolerance = table.find("tolerance")) {
        KL_ASSIGN(const Number value, tolerance->asNumber(plan.params));
        compared.tolerance = value.asReal();
        if (!(compared.tolerance >= 0))
            return tolerance->mistake("'tolerance' cannot be negative.");
    }
    return compared;
}

Result<Loop> planLoop(const PlanInputs& inputs, const Plan& plan) {
    const Setting& table = *inputs.experiment.loop();
    KL_CHECK(checkKeys(table));
    Loop loop;
    for (const Setting* written : inputs.experiment.loopLaunches()) {
        KL_ASSIGN(Launch launch, planLaunch(*written, inputs, plan, true));
        if (volume(launch.grid) == 0)
            continue;
        loop.kernelNames.push_back(nameFromGlobalScope(launch.kernel, written->find("kernel")->text));
        loop.launches.push_back(std::move(launch));
    }
    if (loop.launches.empty())
        return fail("invalid-launch-config"_id,
                    "The step launches nothing: it has no grid that is not empty.", table.where);
    KL_ASSIGN(loop.repeat, planRepetition(table, plan));
    if (loop.repeat.until)
        loop.untilLimit = splitCondition(table.find("until")->text).limit;
    KL_ASSIGN(loop.compared, planCompared(table, plan));
    return loop;
}

Finding untilNotReached(const Loop& loop) {
    return warning("until-not-reached"_id,
                   fmt::format("The loop ran all of its {}: 'until' did not end it earlier.",
                               counted(loop.repeat.steps, "step")),
                   loop.where());
}

}  // namespace kernellab
