#pragma once

#include <cstdint>

// Addresses say what they point into, so that a stray one can be traced to its source.
//   global  00, allocation (20 bits), offset from the middle of the allocation's range (42 bits)
//   shared  01, block serial (30 bits), variable (12 bits), offset from the middle of its range (20 bits)
//   local   10, thread serial (30 bits), offset in the thread's stack (32 bits)
// The first allocation numbers span the addresses of the host, where managed and pinned memory lies.
// An address within the shared or local space is the low half of the generic one.

namespace kernellab::cpu {

using Address = std::uint64_t;

enum class Region : std::uint8_t { Global, Shared, Local, Wild };

constexpr int kAllocationShift = 42;
constexpr std::uint32_t kMaxAllocations = 1 << 20;
constexpr std::uint32_t kFirstAllocation = 32;
constexpr int kSharedVariableShift = 20;
constexpr std::uint32_t kMaxSharedVariables = 1 << 12;

// Shared variables that every kernel has.
constexpr std::uint32_t kDynamicShared = 1;
constexpr std::uint32_t kReservedShared = 2;
constexpr std::uint32_t kReservedSharedBytes = 1024;

constexpr Region regionOf(Address address) {
    return static_cast<Region>(address >> 62);
}

constexpr bool isHostAddress(Address address) {
    return address >> kAllocationShift < kFirstAllocation;
}

constexpr Address allocationBase(std::uint64_t id) {
    return id << kAllocationShift | Address{1} << (kAllocationShift - 1);
}

constexpr std::uint32_t sharedBase(std::uint32_t variable) {
    return variable << kSharedVariableShift | 1U << (kSharedVariableShift - 1);
}

/// The high half of the generic addresses of one owner's memory.
constexpr Address window(Region region, std::uint64_t serial) {
    return Address{static_cast<std::uint8_t>(region)} << 62 | (serial & 0x3FFFFFFF) << 32;
}

/// Functions lie in the range of allocation 0, where no load succeeds.
constexpr Address kFirstRoutineAddress = Address{1} << 32;
constexpr Address kRoutineSpacing = 16;

}  // namespace kernellab::cpu
