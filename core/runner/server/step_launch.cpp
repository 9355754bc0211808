#include "core/runner/server/step_launch.h"

#include <fmt/core.h>

namespace kernellab {
namespace {

Result<Number> valueInStep(const Expression& expression, const StepSlot& slot, std::int64_t step,
                           const Params& elements) {
    Result<Number> value = expression.evaluate(step, elements);
    if (!value)
        value.error()[0].message =
            fmt::format("In step {}, '{}' has no value. {}", step, slot.expression, value.error()[0].message);
    return value;
}

}  // namespace

Result<StepLaunch> StepLaunch::bind(const Launch& launch, const Repetition& repeat,
                                    const Workspace& workspace) {
    KL_ASSIGN(BoundLaunch bound, workspace.bind(launch));
    return StepLaunch(std::move(bound), repeat, workspace);
}

StepLaunch::StepLaunch(BoundLaunch bound, const Repetition& repeat, const Workspace& workspace)
    : bound_(std::move(bound)), repeat_(&repeat), workspace_(&workspace),
      elements_(bound_.launch->elementsRead()) {
    for (const PointerSlot& slot : bound_.launch->pointers) {
        Rotating pointer{slot.offset, {}};
        for (const int storage : repeat.storagesOf(slot.buffer))
            pointer.addresses.push_back(workspace.addresses().at(storage));
        if (pointer.addresses.size() > 1 && !bound_.launch->keepsFirstStorage)
            rotating_.push_back(std::move(pointer));
    }
    for (const StepSlot& slot : bound_.launch->stepSlots)
        arguments_.push_back(slot.parsed());
    for (const StepSlot& slot : bound_.launch->gridSlots)
        dimensions_.push_back(slot.parsed());
}

Result<Params> StepLaunch::readElements(std::int64_t step) const {
    Params values;
    for (const FirstElement& element : elements_) {
        KL_ASSIGN(values[element.name], workspace_->readFirst(repeat_->storageOf(element.buffer, step)));
    }
    return values;
}

Status StepLaunch::setGrid(std::int64_t step, const Params& elements) {
    for (std::size_t i = 0; i < dimensions_.size(); ++i) {
        const StepSlot& slot = bound_.launch->gridSlots[i];
        KL_ASSIGN(const Number value, valueInStep(dimensions_[i], slot, step, elements));
        const std::int64_t most = slot.offset == 0 ? INT32_MAX : 65535;
        const std::int64_t blocks = value.whole().value_or(-1);
        if (blocks < 0 || blocks > most)
            return fail(
                "invalid-launch-config"_id,
                fmt::format("In step {}, the grid '{}' is {}, and must be a whole number from 0 to {}.", step,
                            slot.expression, value.text(), most));
        bound_.grid[slot.offset] = static_cast<std::uint32_t>(blocks);
    }
    return {};
}

Result<bool> StepLaunch::moveTo(std::int64_t step) {
    for (const Rotating& pointer : rotating_)
        storeAs(&bound_.parameters[pointer.offset], pointer.addresses[step % pointer.addresses.size()]);
    KL_ASSIGN(const Params elements, readElements(step));
    KL_CHECK(setGrid(step, elements));
    if (volume(bound_.grid) == 0)
        return false;
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
        const StepSlot& slot = bound_.launch->stepSlots[i];
        KL_ASSIGN(const Number value, valueInStep(arguments_[i], slot, step, elements));
        storeNumber(value, slot.scalar, &bound_.parameters[slot.offset]);
    }
    return true;
}

}  // namespace kernellab
