#pragma once

#include "core/base/data/buffer_contents.h"
#include "core/base/data/expression.h"

#include <array>

// What a device is asked to do, in terms that need neither the toolkit nor the source.

namespace kernellab {

using Dim3 = std::array<std::uint32_t, 3>;

constexpr std::uint64_t volume(const Dim3& extent) {
    return std::uint64_t{extent[0]} * extent[1] * extent[2];
}

/// Why no GPU accepts this grid and block; empty if all do.
std::string launchShapeProblem(const Dim3& grid, const Dim3& block);

/// "(4, 2, 1)"
std::string describe(const Dim3& extent);

/// NAME[0] in an expression.
struct FirstElement {
    std::string name;
    int buffer = 0;
    Scalar scalar{};
};

/// An argument, or a dimension of a grid, that is computed anew for each step of a loop.
struct StepSlot {
    std::uint32_t offset = 0;  // Among the parameters. For a grid, the axis.
    Scalar scalar{};
    std::string expression;  // In `step` and the elements.
    Params params{};
    std::vector<FirstElement> elements{};

    /// The expression must be one that has parsed before.
    Expression parsed() const;
};

struct Launch {
    std::string kernel;  // The symbol.
    Dim3 grid{1, 1, 1};
    Dim3 block{1, 1, 1};
    std::uint32_t sharedBytes = 0;
    Bytes parameters{};
    std::vector<std::uint32_t> offsets{};  // Of each parameter.
    std::vector<PointerSlot> pointers{};
    std::vector<StepSlot> stepSlots{};
    std::vector<StepSlot> gridSlots{};
    Location where{};
    bool isCooperative = false;  // All blocks run at once, and may meet at a grid barrier.
    bool shrinksToFit = false;   // The grid becomes one row of as many blocks as the device holds at once,
    int mostBlocksPerSm = 0;     // or of fewer, if this is not 0.
    bool startsEarly = false;    // A programmatic launch: the kernel itself waits for the one before it.
    bool keepsFirstStorage = false;  // In a loop, its pointers do not follow the rotations.
    /// Its one pointer is to LaunchOrders on the host. The host makes those launches, and repeats this and
    /// the one before it, until the orders are the last.
    bool givesOrders = false;

    bool changesEachStep() const { return !stepSlots.empty() || !gridSlots.empty(); }
    std::vector<FirstElement> elementsRead() const;
};

/// What a buffer must hold after a run.
struct Check {
    int buffer = 0;
    bool sorted = false;
    std::optional<Number> sum;
    std::optional<int> equalsBuffer;
    double tolerance = 0;
    Location where;
};

/// `rows` runs of `count` elements, each run `pitch` after the last. What lies past the buffer's end is left
/// out.
struct ElementRange {
    std::uint64_t first = 0;
    std::uint64_t count = 0;
    std::uint64_t stride = 1;
    std::uint64_t rows = 1;
    std::uint64_t pitch = 0;
};

/// 0 leaves the driver's default.
struct Limits {
    std::uint64_t pendingLaunches = 0;
    std::uint64_t stackBytes = 0;
    std::uint64_t heapBytes = 0;
    std::uint64_t printfBytes = 0;

    bool operator==(const Limits&) const = default;
};

/// How the CPU device makes the choices that CUDA leaves open.
struct Order {
    enum class Kind : std::uint8_t { Forward, Reverse, Shuffle };
    Kind kind = Kind::Forward;
    std::uint64_t seed = 1;
    bool splitsNullStream = false;  // Each thread gets its own, as merged-independent assumes that it could.
};

struct PtxUnit {
    std::string text;
    std::map<std::string, std::string> userFiles;  // See ptx::UserFiles.
};

struct LaunchCounts {
    std::uint64_t hostLaunches = 0;
    std::uint64_t hostWaits = 0;
    std::optional<std::uint64_t> deviceLaunches;  // A GPU does not tell.
};

/// How many grids of each kernel have run, by symbol.
using GridCounts = std::map<std::string, std::uint64_t>;

constexpr std::size_t kMaxTracedGrids = 250'000;
constexpr std::size_t kTracedArgumentBytes = 152;

/// A grid that was launched, or that failed to be.
struct GridRecord {
    int parent = -1;  // -1 for the host.
    std::string kernel{};
    Dim3 grid{}, block{};
    std::uint32_t sharedBytes = 0;
    Location where{};
    Dim3 fromBlock{}, fromThread{};
    std::uint64_t stream = 0;
    int error = 0;  // A cudaError_t.
    // In nanoseconds, or on the CPU device the earliest moments that CUDA allows. -1 for what did not happen
    // or is not known.
    std::int64_t issued = -1, start = -1, end = -1;
    Bytes arguments{};
};

/// In the order in which they were issued.
struct GridLog {
    std::vector<GridRecord> grids;
    std::uint64_t dropped = 0;
    std::int64_t timerStepNs = 0;  // Of a GPU.
};

/// A GPU gets the cubin. The CPU device gets the PTX, and never sees machine code.
struct ModuleImage {
    Bytes cubin;
    std::vector<PtxUnit> ptx;
    Order order;
    bool hasVariables = false;  // Then every run needs a fresh copy of the module,
    bool usesHeap = false;      // and then a fresh context, or what one run leaks is missing in the next.
    bool logsGrids = false;     // For the CPU device,
    bool isChecked = false;     // as are the checks for races, unwritten reads and endless waits.
    bool isDebugged = false;
};

enum class DeviceKind : std::uint8_t { Gpu, Cpu };

struct DeviceInfo {
    DeviceKind kind{};
    std::string name;
    int sm = 0;
    std::uint64_t memoryBytes = 0;
    int multiprocessors = 0;
    std::string driver{};
    int driverVersion = 0;      // Of CUDA, as in 12040.
    int index = 0;              // Among the GPUs, as --gpu counts them.
    bool hasWhileNodes = true;  // And programmatic launches in graphs.
    bool hasCooperativeLaunch = true;
    bool hasWatchdog = false;  // It drives a display, and ends long kernels.
};

}  // namespace kernellab
