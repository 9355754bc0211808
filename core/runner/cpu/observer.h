#pragma once

#include "core/runner/cpu/opcode.h"
#include "core/runner/cpu/task.h"
#include "core/runner/device/debuggee.h"
#include "core/runner/protocol/debug.h"

#include <span>

namespace kernellab::cpu {

class Block;
struct Machine;

enum class Access : std::uint8_t { Read, Write, Atomic };

/// An instruction, or a function of the runtime, that touches memory.
struct AccessSite {
    Access access = Access::Read;
    MemoryOrder order{};
    bool seesOldValue = false;          // An atomic whose result the code uses.
    bool replacesValue = false;         // An exchange, or a compare-and-swap.
    std::vector<Value> registers{};     // What it loads, or stores. None for the runtime.
    std::uint32_t number = UINT32_MAX;  // Counts the instructions of an image.
    Value oldValue{};                   // Of an atomic.
};

/// Lanes that use one address, or each the bytes after those of the lane before it. In local memory, each
/// lane has the address for itself.
struct Touch {
    Address address;  // Generic, and that of the first of the lanes.
    Mask lanes;
    bool isConsecutive;
};

struct MemoryEvent {
    const AccessSite& site;
    std::uint64_t size;              // For each lane.
    std::span<const Touch> touches;  // In the order in which they took effect.
    Mask changed;                    // The lanes that left other bytes than they found.
};

/// A thread, or with no warp the host, that queues work. Tail and fire-and-forget launches have no stream.
struct Submitter {
    Warp* warp = nullptr;
    int lane = 0;
    DeviceStream* stream = nullptr;
    bool isTail = false;
};

/// Is told what a run does, once it has happened. It may keep its own state in the `note` of a task, a block,
/// a stream or an allocation.
class Observer {
public:
    virtual ~Observer() = default;

    virtual void onQueued(Task& /*task*/, const Submitter& /*by*/) {}
    /// `to` is a stream that waits for the event `from`, or with `replaces` an event that records a stream.
    virtual void onFollow(DeviceStream& /*to*/, DeviceStream& /*from*/, bool /*replaces*/) {}
    /// With no stream, for all of them.
    virtual void onHostWait(DeviceStream* /*stream*/) {}
    virtual void onChildrenAwaited(Warp& /*warp*/, int /*lane*/) {}

    virtual void onTaskStart(Task& /*task*/) {}
    /// Its blocks and its children are done. Its tail launches follow.
    virtual void onTaskEnd(Task& /*task*/) {}
    virtual void onBlockStart(Block& /*block*/) {}
    virtual void onBlockEnd(Block& /*block*/) {}
    /// A call, or the start of a kernel that has local variables.
    virtual void onFrame(Warp& /*warp*/, const Routine& /*routine*/, std::uint32_t /*start*/,
                         Mask /*lanes*/) {}

    virtual void onAccess(Warp& /*warp*/, const MemoryEvent& /*event*/) {}
    /// One row of a queued copy or fill.
    virtual void onCopy(Task& /*task*/, Address /*address*/, std::uint64_t /*bytes*/, Access /*access*/,
                        bool /*changed*/) {}
    virtual void onFence(Warp& /*warp*/, Scope /*scope*/) {}
    virtual void onWarpBarrier(Warp& /*warp*/, Mask /*lanes*/) {}
    virtual void onBlockBarrier(Block& /*block*/) {}
    /// Barriers that count their threads: the active lanes arrive, some go on, and it is ready for new
    /// arrivals.
    virtual void onArrival(Warp& /*warp*/, std::uint32_t /*barrier*/) {}
    virtual void onDeparture(Warp& /*warp*/, std::uint32_t /*barrier*/, Mask /*lanes*/) {}
    virtual void onBarrierReset(Block& /*block*/, std::uint32_t /*barrier*/) {}

    /// Before each instruction of a warp that has been told to announce its steps.
    virtual void onStep(Warp& /*warp*/, const Op& /*op*/) {}

    /// Asked when each warp of the block has had a turn: will it only repeat itself until memory changes?
    virtual bool isStuck(Block& /*block*/) { return false; }
    /// Only these blocks can run, and each was stuck. `tasks` are all that have not ended. May throw a Fault.
    virtual void onStandstill(const std::vector<Block*>& /*blocks*/, const Tasks& /*tasks*/) {}

    /// In code that was decoded for debugging.
    virtual void onLine(Warp& /*warp*/, const LineMark& /*mark*/) {}
    /// Before the run ends with it.
    virtual void onFault(Warp& /*warp*/, int /*lane*/, const Finding& /*fault*/) {}
    /// The access that is being announced races with an earlier one.
    virtual void onRace(const Finding& /*race*/, std::uint32_t /*thread*/, const Sighting& /*earlier*/) {}

    virtual Findings takeFindings() { return {}; }
};

/// Finds races, unwritten reads and endless waits.
std::unique_ptr<Observer> makeChecker(Machine& machine);

/// Adds the debugger to the observers. The image must be decoded for debugging, and the grids logged.
Debuggee& attachDebugger(Machine& machine);

}  // namespace kernellab::cpu
