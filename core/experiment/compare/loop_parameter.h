#pragma once

#include "core/experiment/plan/plan.h"

namespace kernellab {

/// The LabLoop of resources/strategies/prelude.cu, which generated kernels take first. Some take
/// only its base.
class LoopParameter {
public:
    /// Adds to `buffers`, which are the plan's, those that generated kernels need.
    LoopParameter(const Loop& loop, std::vector<BufferSpec>& buffers);

    int stateBuffer() const { return stateBuffer_; }
    int goesOnBuffer() const { return goesOnBuffer_; }
    /// The buffer of doubles that holds a slot's value for each step, if it has one.
    std::optional<int> tableOf(const StepSlot& slot) const;
    /// Those that it has a pointer to, in the order of its members.
    const std::set<int>& pointedTo() const { return pointedTo_; }
    std::uint32_t bytes() const { return bytes_; }

    /// A launch of one thread, with this parameter filled in.
    Launch launchOf(const Symbol& kernel, const Loop& loop) const;

private:
    void addTable(const StepSlot& slot, std::int64_t steps, std::vector<BufferSpec>& buffers);

    int stateBuffer_ = -1;
    int goesOnBuffer_ = -1;
    std::map<std::string, int> tables_;  // By expression.
    std::set<int> pointedTo_;
    std::vector<std::uint32_t> launchOffsets_;
    std::uint32_t bytes_ = 0;
};

}  // namespace kernellab
