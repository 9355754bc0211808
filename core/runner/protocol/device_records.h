#pragma once

#include "core/runner/protocol/work.h"

namespace kernellab {

// What instrumented kernels leave in global memory. Names that start with __internal_ are not the user's.

constexpr const char* kFailuresVariable = "__internal_kl_failures";
constexpr const char* kRecordsVariable = "__internal_kl_records";

/// When each grid ended: the latest of its entries in so many arrays, each with one for every record. The
/// multiprocessors spread over them, since one address takes only one atomic a cycle.
constexpr const char* kEndsVariable = "__internal_kl_ends";
constexpr std::size_t kEndArrays = 16;
constexpr std::size_t kRecordCount = kMaxTracedGrids + 2;

/// Leaves the smallest step of %globaltimer in record 0.
constexpr const char* kTimerKernel = "__internal_kl_timer";

/// One for each launch site. Where grids are counted, one for each kernel follows, with their number.
struct SiteFailures {
    std::uint32_t count;
    std::int32_t error;
};

/// Record 0 only counts the device launches, in `parent`. Those of the host follow, then the device's, and
/// the last takes whatever does not fit. Each group that PTX stores at once is aligned for a vector.
struct alignas(16) DeviceRecord {
    Dim3 grid;
    std::uint32_t parent;
    Dim3 block;
    std::uint32_t site;
    Dim3 fromBlock;
    std::uint32_t sharedBytes;
    Dim3 fromThread;
    std::int32_t error;
    std::uint64_t stream;
    std::uint64_t issuedNs;
    std::uint64_t notStartNs;  // With its bits flipped, so that a maximum over zeros finds the earliest.
    std::uint64_t timerStepNs;
    std::uint32_t kernel;  // From 1, as the kernel itself says.
    alignas(8) std::array<std::uint8_t, kTracedArgumentBytes> arguments;
};

}  // namespace kernellab
