#pragma once

#include "core/base/data/value_type.h"
#include "core/base/text/bytes.h"
#include "core/base/text/result.h"

#include <functional>

namespace kernellab {

/// Asks for the address of a buffer to be stored at an offset, once the buffer has one.
struct PointerSlot {
    std::uint64_t offset = 0;
    int buffer = 0;
};

/// Bytes that replace a part of a buffer after it is filled.
struct Patch {
    std::uint64_t offset = 0;
    Bytes bytes;
};

/// A buffer and how to fill it. The recipe travels to the runner, so that a large buffer need not.
struct BufferSpec {
    enum class Fill { Zero, Random, Expressions };

    std::string name;
    ValueType type;
    std::uint64_t count = 0;
    Fill fill = Fill::Zero;
    std::uint64_t seed = 0;
    std::vector<std::string> expressions{};  // In `i`: one for each field, or one for all.
    Params params{};
    std::vector<Patch> patches{};
    std::vector<PointerSlot> pointers{};
    std::string variable{};  // If set, the storage is this __device__ or __constant__ variable.
    bool internal = false;   // The lab's own: neither shown nor compared.
    Location where{};
    bool isOnHost = false;  // Pinned: kernels write it, and the host reads it without a copy.

    std::uint64_t bytes() const { return count * type.size; }
};

/// Hands the fill to `sink` a piece at a time, without the patches. A zero fill gives no pieces.
Status generateFill(const BufferSpec& buffer,
                    const std::function<Status(std::uint64_t offset, ByteView)>& sink);

/// What these elements held before the run. Nothing for a variable that takes its value from the source.
std::optional<Bytes> initialValues(const BufferSpec& buffer, std::uint64_t first, std::uint64_t count);

}  // namespace kernellab
