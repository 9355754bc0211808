#include "core/experiment/compare/loop_parameter.h"

#include "core/experiment/plan/launches.h"

#include <algorithm>

namespace kernellab {
namespace {

struct LoopHead {
    std::uint64_t state;
    double limit, reset;
    std::int32_t steps, every;
};

/// Follows the arguments in a LabLaunch.
struct LaunchShape {
    Dim3 grid, block;
    std::uint32_t sharedBytes;
};

constexpr std::uint32_t kMemberAlignment = 16;

/// An empty struct has a size too.
std::uint32_t paddedBytes(std::size_t bytes) {
    return static_cast<std::uint32_t>(alignUp(std::max<std::size_t>(bytes, 1), kMemberAlignment));
}

int addHidden(const std::string& name, Scalar scalar, std::uint64_t count, std::vector<BufferSpec>& buffers) {
    buffers.push_back({.name = name, .type = scalarType(scalar), .count = count, .internal = true});
    return static_cast<int>(buffers.size()) - 1;
}

}  // namespace

LoopParameter::LoopParameter(const Loop& loop, std::vector<BufferSpec>& buffers)
    : stateBuffer_(addHidden("the loop's state", Scalar::I32, sizeof(LoopState) / sizeof(int), buffers)) {
    const Repetition& repeat = loop.repeat;
    std::vector<int> names = repeat.zero;
    if (repeat.until)
        names.push_back(repeat.until->buffer);
    for (const Launch& launch : loop.launches) {
        for (const PointerSlot& slot : launch.pointers)
            if (repeat.storagesOf(slot.buffer).size() > 1)
                names.push_back(slot.buffer);
        for (const FirstElement& element : launch.elementsRead())
            names.push_back(element.buffer);
        for (const auto* slots : {&launch.stepSlots, &launch.gridSlots})
            for (const StepSlot& slot : *slots)
                addTable(slot, repeat.steps, buffers);
    }
    for (const int name : names)
        for (const int storage : repeat.storagesOf(name))
            pointedTo_.insert(storage);
    bytes_ = paddedBytes(sizeof(LoopHead) + pointedTo_.size() * sizeof(std::uint64_t));
    for (const Launch& launch : loop.launches) {
        launchOffsets_.push_back(bytes_);
        bytes_ += paddedBytes(launch.parameters.size()) + paddedBytes(sizeof(LaunchShape));
    }
    if (repeat.until) {
        goesOnBuffer_ = addHidden("whether the loop goes on", Scalar::I32, 1, buffers);
        buffers.back().isOnHost = true;
    }
}

/// The device's sine is not the host's to the last bit, and every thread would pay for it.
void LoopParameter::addTable(const StepSlot& slot, std::int64_t steps, std::vector<BufferSpec>& buffers) {
    constexpr std::int64_t kMostTabulatedSteps = 1'000'000;
    const Expression expression = slot.parsed();
    if (!expression.usesReals() || !slot.elements.empty() || steps > kMostTabulatedSteps || tableOf(slot))
        return;
    Bytes values(steps * sizeof(double));
    // The reference fails first at a step that has no value.
    for (std::int64_t step = 0; step < steps; ++step)
        storeAs(&values[step * sizeof(double)], expression.evaluate(step).value_or(Number()).asReal());
    tables_[slot.expression] = addHidden("the values of " + slot.expression, Scalar::F64, steps, buffers);
    buffers.back().patches.push_back({0, std::move(values)});
    pointedTo_.insert(tables_[slot.expression]);
}

std::optional<int> LoopParameter::tableOf(const StepSlot& slot) const {
    const auto table = tables_.find(slot.expression);
    return table == tables_.end() ? std::nullopt : std::optional(table->second);
}

Launch LoopParameter::launchOf(const Symbol& kernel, const Loop& loop) const {
    Launch launch = blankLaunch(kernel);
    launch.where = loop.where();
    const Until until = loop.repeat.until.value_or(Until());
    storeAs(launch.parameters.data(), LoopHead{.state = 0,
                                               .limit = until.limit,
                                               .reset = until.reset.value_or(0),
                                               .steps = static_cast<std::int32_t>(loop.repeat.steps),
                                               .every = static_cast<std::int32_t>(loop.repeat.every)});
    launch.pointers.push_back({offsetof(LoopHead, state), stateBuffer_});
    const bool takesLaunches = kernel.parameters[0].size == bytes_;
    for (std::size_t i = 0; takesLaunches && i < loop.launches.size(); ++i) {
        // A struct of a kernel's parameters is laid out just as the parameters are.
        const Launch& step = loop.launches[i];
        std::ranges::copy(step.parameters, &launch.parameters[launchOffsets_[i]]);
        storeAs(&launch.parameters[launchOffsets_[i] + paddedBytes(step.parameters.size())],
                LaunchShape{step.grid, step.block, step.sharedBytes});
        for (const PointerSlot& slot : step.pointers)
            launch.pointers.push_back({launchOffsets_[i] + slot.offset, slot.buffer});
    }
    for (std::uint64_t offset = sizeof(LoopHead); const int buffer : pointedTo_)
        launch.pointers.push_back({std::exchange(offset, offset + sizeof offset), buffer});
    launch.keepsFirstStorage = true;
    return launch;
}

}  // namespace kernellab
