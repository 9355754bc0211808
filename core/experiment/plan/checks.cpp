#include "core/experiment/plan/checks.h"

#include "core/experiment/block/keys.h"
#include "core/experiment/plan/buffers.h"
#include "core/experiment/plan/values.h"

#include <fmt/core.h>

namespace kernellab {
namespace {

Result<int> planExpected(const Setting& equals, const PlanInputs& inputs, const BufferSpec& checked,
                         Plan& plan) {
    if (const auto other = equals.kind == Setting::Kind::Text ? plan.findBuffer(equals.text) : std::nullopt) {
        if (plan.buffers[*other].type != checked.type || plan.buffers[*other].count != checked.count)
            return equals.mistake(
                fmt::format("'{}' and '{}' differ in type or count.", checked.name, equals.text));
        return *other;
    }
    BufferSpec expected{"what is expected of " + checked.name, checked.type, checked.count};
    expected.internal = true;
    KL_CHECK(planContents(equals, inputs, plan, expected));
    plan.buffers.push_back(std::move(expected));
    return static_cast<int>(plan.buffers.size()) - 1;
}

Result<Check> planCheck(const Setting& table, const PlanInputs& inputs, Plan& plan) {
    KL_CHECK(table.allowOnly(keysOfSection("check")));
    KL_ASSIGN(const Setting* name, table.require("buffer"));
    Check check;
    check.where = name->where;
    KL_ASSIGN(check.buffer, findBuffer(*name, plan));
    const BufferSpec checked = plan.buffers[check.buffer];
    if (const Setting* sorted = table.find("sorted")) {
        KL_ASSIGN(const Number wanted, sorted->asNumber({}));
        check.sorted = wanted.asReal() != 0;
    }
    if (const Setting* sum = table.find("sum")) {
        KL_ASSIGN(check.sum, sum->asNumber(plan.params));
    }
    if (const Setting* tolerance = table.find("tolerance")) {
        KL_ASSIGN(const Number value, tolerance->asNumber(plan.params));
        check.tolerance = value.asReal();
    }
    if (const Setting* equals = table.find("equals")) {
        KL_ASSIGN(check.equalsBuffer, planExpected(*equals, inputs, checked, plan));
    }
    if (!check.sorted && !check.sum && !check.equalsBuffer)
        return name->mistake("A check needs sorted = true, a sum, or equals.");
    if ((check.sorted || check.sum) && !checked.type.isScalar())
        return name->mistake(fmt::format("Only plain numbers can be sorted or summed, and '{}' holds {}.",
                                         checked.name, checked.type.name));
    return check;
}

}  // namespace

Status planChecks(const PlanInputs& inputs, Plan& plan) {
    if (const Setting* list = inputs.experiment.root.find("check")) {
        for (const Setting* table : list->asList()) {
            KL_ASSIGN(Check check, planCheck(*table, inputs, plan));
            plan.checks.push_back(std::move(check));
        }
    }
    return {};
}

}  // namespace kernellab
