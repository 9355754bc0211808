#pragma once

#include "core/experiment/plan/plan.h"

namespace kernellab {

/// Where values are written: the parameters of a launch, or elements of a buffer.
struct ValueSink {
    Bytes& bytes;
    std::vector<PointerSlot>& pointers;
    std::vector<StepSlot>* stepSlots = nullptr;  // Set where `step` may be used.
};

/// A scalar takes a number, and a pointer a buffer's name or 0. A vector or struct takes a table by field
/// name or an array in field order; fields that are left out stay zero. `label` names the value in mistakes.
Status writeValue(const Setting& setting, const ValueType& type, std::uint64_t offset,
                  const std::string& label, const Plan& plan, const ValueSink& sink);

/// The setting for each of the type's fields; null for those that are left out.
Result<std::vector<const Setting*>> settingsByField(const Setting& setting, const ValueType& type);

/// Whether `until` and NAME[0] can read it.
bool startsWithPlainNumber(const BufferSpec& buffer);

/// Nothing for a setting that is the same in every step.
Result<std::optional<StepSlot>> planStepSlot(const Setting& setting, std::uint64_t offset, Scalar scalar,
                                             const Plan& plan);

/// The index of the buffer that a setting names.
Result<int> findBuffer(const Setting& name, const Plan& plan);

}  // namespace kernellab
