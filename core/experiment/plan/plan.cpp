#include "core/experiment/plan/plan.h"

#include "core/experiment/block/keys.h"
#include "core/experiment/plan/buffers.h"
#include "core/experiment/plan/checks.h"
#include "core/experiment/plan/launches.h"
#include "core/experiment/plan/loop.h"
#include <fmt/core.h>

namespace kernellab {
namespace {

Result<Limits> planLimits(const Setting* table, const Params& params) {
    Limits limits;
    if (!table)
        return limits;
    KL_CHECK(table->allowOnly(keysOfSection("limits")));
    for (const auto& [key, value] : {std::pair("pending_launches", &limits.pendingLaunches),
                                     {"stack_bytes", &limits.stackBytes},
                                     {"heap_bytes", &limits.heapBytes},
                                     {"printf_bytes", &limits.printfBytes}}) {
        if (const Setting* setting = table->find(key)) {
            KL_ASSIGN(*value, setting->asInteger(params, 1, kMaxBufferBytes));
        }
    }
    return limits;
}

}  // namespace

Result<std::vector<Launch>> planLaunches(const std::vector<const Setting*>& tables, const PlanInputs& inputs,
                                         const Plan& plan) {
    std::vector<Launch> launches;
    for (const Setting* table : tables) {
        KL_CHECK(table->allowOnly(keysOfSection("launch")));
        KL_ASSIGN(Launch launch, planLaunch(*table, inputs, plan, false));
        launches.push_back(std::move(launch));
    }
    return launches;
}

std::optional<int> Plan::findBuffer(std::string_view name) const {
    for (int i = 0; i < std::ssize(buffers); ++i)
        if (buffers[i].name == name && !buffers[i].internal)
            return i;
    return std::nullopt;
}

std::vector<std::string> Plan::bufferNames() const {
    std::vector<std::string> names;
    for (const BufferSpec& buffer : buffers)
        if (!buffer.internal)
            names.push_back(buffer.name);
    return names;
}

Result<Plan> makePlan(const PlanInputs& inputs, const Params& params) {
    const Setting& root = inputs.experiment.root;
    Plan plan;
    plan.params = params;
    KL_ASSIGN(plan.limits, planLimits(root.find("limits"), params));
    KL_CHECK(planBuffers(inputs, plan));
    KL_ASSIGN(plan.setup, planLaunches(inputs.experiment.setup(), inputs, plan));
    KL_ASSIGN(plan.launches, planLaunches(inputs.experiment.launches(), inputs, plan));
    for (const Variant& variant : inputs.experiment.variants)
        if (variant.defines.empty())
            KL_CHECK(planLaunches(variant.launches(), inputs, plan));
    KL_ASSIGN(plan.compared, planCompared(root, plan));
    if (inputs.experiment.loop()) {
        for (const char* key : {"outputs", "tolerance"})
            if (const Setting* stray = root.find(key))
                return stray->mistake(
                    fmt::format("This file has a [loop], so '{}' belongs under that.", key));
        KL_ASSIGN(plan.loop, planLoop(inputs, plan));
    }
    KL_CHECK(planChecks(inputs, plan));
    return plan;
}

}  // namespace kernellab
