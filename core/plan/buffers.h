#pragma once

#include "core/plan/plan.h"

namespace kernellab {

constexpr std::int64_t kMaxBufferBytes = std::int64_t{1} << 46;
constexpr std::uint64_t kMaxDataFileBytes = std::uint64_t{2} << 30;

/// Adds the buffers of [buffers] to the plan, whose params must be set.
Status planBuffers(const PlanInputs& inputs, Plan& plan);

/// The elements of a .npy file converted to `type`, or the bytes of any other file as they are.
Result<Bytes> readDataFile(const Setting& name, const fs::path& folder, const ValueType& type);

}  // namespace kernellab
