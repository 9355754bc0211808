#pragma once

#include "core/runner/protocol/work.h"

namespace kernellab {

/// How the host issues a schedule's launches.
enum class Drive : std::uint8_t {
    InOrder,     // Each once, waiting after each so that a fault has an owner.
    HostSync,    // They are a step, which is repeated. Waits after each step.
    HostQueued,  // The same, but waits only to test `until`, and at the end.
    Graph,       // The same, captured in graphs beforehand.
    GraphWhile,  // One graph: a WHILE node, then the steps that it leaves over.
    Queued,      // Each once, with no waits but for orders.
};

/// Ends a loop early, when the first element of a buffer passes a test after a step.
struct Until {
    int buffer = 0;
    Scalar scalar{};
    std::string test;  // A comparison operator of C.
    double limit = 0;
    std::optional<double> reset{};  // What the element is set to before the next step.

    bool holds(double value) const;
};

/// What stands around a step's launches. A step is: `zero`, the launches, `until`, the rotations, the reset.
/// A buffer here and in those launches is a name, which means the storage that it has been rotated to.
struct Repetition {
    std::int64_t steps = 0;  // With `until`, the most that may run.
    std::vector<int> zero{};
    std::vector<std::vector<int>> rotations{};  // Each name takes the storage of the next.
    std::optional<Until> until{};
    std::int64_t every = 1;  // How many steps lie between two tests of `until`.

    /// The storage of a name in steps 0, 1 and so on, until that repeats.
    std::vector<int> storagesOf(int buffer) const;
    int storageOf(int buffer, std::int64_t step) const;

    /// After so many steps, every name is back at its first storage.
    std::int64_t period() const;

    bool testsAfter(std::int64_t step) const { return until && (step + 1) % every == 0; }
};

/// LabState of resources/strategies/prelude.cu.
struct LoopState {
    std::int32_t error;     // Of a launch that a generated parent lost.
    std::int32_t steps;     // That ran. It stays 0 where nothing could end the loop early.
    std::uint32_t counter;  // Of merged launches: the grids that were launched from the device.
};

/// LabOrders of resources/merge.cu.
struct LaunchOrders {
    struct Order {
        std::uint32_t kernel;  // In Schedule::body.
        std::uint32_t blocks, threads, sharedBytes;
        std::array<std::uint32_t, 4> arguments;
    };
    std::uint32_t count;
    std::uint32_t isLast;
    alignas(32) std::array<Order, 256> list;
};

/// In LoopState::error, where the records of merged launches have overflowed.
constexpr int kNoRoomToMerge = -2;

struct Schedule {
    Drive drive = Drive::InOrder;
    std::vector<Launch> launches;
    Repetition repeat{};

    // One kernel between two steps costs less than the host's fills and copies. Without it, the host makes
    // those. Both take the step's index.
    std::optional<Launch> between{};
    std::optional<Launch> clearing{};  // Before each step, of the buffers that are too large for `between`.
    int goesOnBuffer = -1;             // Where `between` tells the host whether `until` has ended the loop.

    std::int64_t stepsPerGraph = 0;  // For Graph. For GraphWhile, those that the WHILE node covers.
    std::vector<Launch>
        body{};  // Of the WHILE node. The last takes its handle as its last parameter. Or what orders name.
    int stateBuffer = -1;  // The LoopState of generated kernels.

    /// For a trace. So many launches are logged, and given their number, from 1, as their last parameter.
    std::uint32_t numberedLaunches = 0;
};

}  // namespace kernellab
