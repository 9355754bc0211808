#pragma once

#include "core/runner/protocol/work.h"

#include <optional>

namespace kernellab {

// A run on the CPU device is the same each time, so a moment names a point in it: the count of the lines that
// warps have begun.

constexpr std::size_t kMostListedStops = 20'000, kMostListedWrites = 100'000, kMostShownElements = 1024;

struct ThreadId {
    int grid = -1;  // In the log of grids.
    Dim3 block{}, thread{};
    bool operator==(const ThreadId&) const = default;
};

struct Breakpoint {
    Location where;
    std::optional<Dim3> block{}, thread{};
    std::string condition{};
};

struct ElementWatch {
    int buffer = 0;
    std::uint64_t element = 0;
    std::uint32_t bytes = 1;  // Of each element.
};

/// Where a run is to pause, and what it is to collect on its way. A fault always pauses it.
struct DebugGoal {
    enum class Kind : std::uint8_t {
        Next,      // At a breakpoint, or where `thread` steps to.
        Last,      // Only find the last such place before `moment`.
        AtMoment,  // At `moment`, in `thread`.
        Stay,      // Where it is, in `thread`.
        List,      // Nowhere: list each thread that comes to a breakpoint.
        Race       // At the race between `racing`.
    };

    Kind kind{};
    std::vector<Breakpoint> breakpoints{};
    std::optional<ThreadId> thread{};
    std::optional<int> mostDepth{};  // For a step: see DebugStop::depth. Without a thread, any will do.
    bool entersLaunch = false;
    std::uint64_t moment = 0;
    std::array<Location, 2> racing{};  // With Last, the first is the only line that counts.
    std::vector<ElementWatch> watches{};
    bool countsLines = false;
    bool keepsCheckpoints = true;
    std::string across{};  // The variable to show for all threads of the block.
};

struct DebugValue {
    enum class Kind : std::uint8_t { Unknown, Integer, Bool, Pointer, Struct, Array, Real };

    std::string name, type;
    Kind kind{};
    std::string text{};
    std::string number{};  // As JSON would have it, if it can.
    std::vector<DebugValue> parts{};
    bool isGlobal = false;
};

/// A call, or the launch of the grid.
struct DebugFrame {
    std::string function;
    Location where;
    std::vector<DebugValue> variables{};
    std::string launcher{};  // "thread (0, 0, 0) of block (1, 0, 0)", or "the host". Empty for a call.
};

struct ThreadStanding {
    enum class Kind : std::uint8_t { Here, Elsewhere, Waiting, NotStarted, Ended };
    Kind kind{};
    int line = 0;
    std::string value{};
};

struct GridStanding {
    std::string kernel;  // The symbol.
    std::uint64_t running = 0, queued = 0, done = 0;
};

/// A thread at a place.
struct Sighting {
    std::uint64_t moment = 0;
    ThreadId thread{};
    std::string kernel{};  // The symbol. Empty for a queued copy.
    Location where{};
};

struct DebugStop {
    Sighting at;
    bool isWithinLine = false;  // Else it comes before its line.
    int depth = 0;              // Of calls, inlined or not.
    std::vector<DebugFrame> frames{};
    Dim3 blockSize{};
    std::vector<ThreadStanding> threads{};
    std::vector<GridStanding> grids{};
    Findings cause{};                       // The fault or the race, or what is wrong with a condition.
    std::optional<Sighting> otherAccess{};  // Of a race.
    std::optional<Sighting> launcher{};
};

struct WatchedWrite {
    Sighting at;
    ElementWatch watch;
    Bytes before, after;
};

struct LineCount {
    Location where;
    std::uint64_t executions = 0, lanes = 0;  // By warps.
    std::uint64_t requests = 0, sectors = 0;  // To global memory.
};

struct DebugNews {
    std::optional<DebugStop> pause{};  // Nothing once the run has ended.
    std::optional<Sighting> last{};
    std::uint64_t unsearched = 0;  // The moments up to this one may hold what Last did not find.
    std::optional<std::uint64_t> firstCheckpoint{};
    std::vector<DebugStop> stops{};
    std::vector<WatchedWrite> writes{};
    std::vector<LineCount> counts{};
    Findings findings{};
};

}  // namespace kernellab
