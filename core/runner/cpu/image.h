#pragma once

#include "core/runner/cpu/memory.h"
#include "core/runner/cpu/shortcut.h"
#include "core/runner/cpu/source_map.h"
#include "core/runner/protocol/work.h"

#include <set>

namespace kernellab::cpu {

class Warp;

/// Which registers an instruction reads and writes, and what it does with what it reads.
struct Flow {
    enum class Kind : std::uint8_t { Computes, Copies, Merges, Selects, Decides, Other };

    Kind kind = Kind::Other;
    std::vector<Value> inputs{}, outputs{};
    Value address{};

    // A shuffle gives each lane what another holds.
    Value shuffled{};
    std::function<int(const Warp&, int lane)> sourceLane{};
};

/// One decoded step. `run` acts on the warp's active lanes, with the operands that `closure` holds.
struct Op {
    void (*run)(Warp&, const void* closure) = nullptr;
    const void* closure = nullptr;
    const Flow* flow = nullptr;  // On the first op of an instruction.
    Value guard{};               // A predicate, if the op has a guard.
    Mask guardFlip = 0;
    int place = 0;  // An index into Image::places; 0 is unknown.
    Shortcut shortcut{};
};

/// What `run` is for Shortcut::Kind::LoadWord.
void loadWord(Warp& warp, const void* closure);

/// A piece of a frame's local memory.
struct FramePart {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
};

struct Routine {
    std::string symbol;
    bool isKernel = false;
    std::vector<Op> code;
    std::vector<std::shared_ptr<const void>> closures;
    std::deque<Flow> flows;
    std::unique_ptr<SourceMap> source;  // For the debugger.
    std::uint32_t registers = 0;
    std::uint32_t frameBytes = 0;
    std::uint32_t localsStart = 0;      // What lies before it in a frame passes arguments and results.
    std::vector<FramePart> parameters;  // A function's lie in its frame, a kernel's in its launch's buffer.
    std::vector<FramePart> results;
    std::vector<FramePart> heldParameters;  // Those of a kernel's bytes that lie in the Block bank.
    std::uint32_t maxThreads = 1024;

    // What the code mentions.
    std::set<const Routine*> routines;
    std::set<std::uint32_t> sharedVariables;
    bool callsIndirectly = false;
    bool usesReservedShared = false;
    /// Whether it, or for a kernel anything that it calls, can order threads by more than __syncthreads().
    bool ordersSomeThreads = false;
    Findings unsupported;

    // For a kernel: each shared variable's place in a block's memory. Those it cannot reach have no size.
    std::vector<FramePart> sharedLayout;
    std::uint32_t staticSharedBytes = 0;

    std::uint32_t parameterBytes() const {
        return parameters.empty() ? 0 : parameters.back().offset + parameters.back().size;
    }
};

struct SharedVariable {
    std::string name;
    std::uint32_t size = 0;
};

/// A program, linked and decoded.
struct Image {
    std::deque<Routine> routines;
    std::vector<Slot> constants;
    /// Short-lived registers. All warps use the same few, which so stay in the cache.
    std::vector<Slot> scratch;
    std::vector<Location> places{1};
    std::vector<SharedVariable> sharedVariables;
    std::map<std::string, Address> variables;
    std::set<const Routine*> addressTaken;
    std::uint32_t accessSites = 0;

    const Routine* findKernel(const std::string& symbol) const;
    const Routine* routineAt(Address address) const;

    /// What the simulator lacks of the kernel, and of all that it may call or launch.
    Findings unsupportedIn(const Routine& kernel) const;

    /// `from`, and all that it may call; with `throughLaunches`, also all that it may launch.
    std::set<const Routine*> reachable(const Routine& from, bool throughLaunches) const;
};

/// Parses, links and decodes the units, and puts their variables in `memory`. The host can reach those that
/// are `managed`.
Result<Image> loadImage(const std::vector<PtxUnit>& units, Memory& memory,
                        const std::set<std::string>& managed = {}, bool isDebugged = false);

}  // namespace kernellab::cpu
