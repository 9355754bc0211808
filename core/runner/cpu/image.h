#pragma once

#include "core/runner/cpu/lanes.h"
#include "core/runner/cpu/memory.h"
#include "core/runner/protocol/work.h"

#include <set>

namespace kernellab::cpu {

class Warp;

/// One decoded step. `run` has its operands bound, and acts on the warp's active lanes.
struct Op {
    std::function<void(Warp&)> run;
    Value guard{};
    bool isGuarded = false;
    Mask guardFlip = 0;
    int place = 0;  // An index into Image::places; 0 is unknown.
};

/// A piece of a frame's local memory.
struct FramePart {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
};

struct Routine {
    std::string symbol;
    bool isKernel = false;
    std::vector<Op> code;
    std::uint32_t registers = 0;
    std::uint32_t frameBytes = 0;
    std::vector<FramePart> parameters;  // A function's lie in its frame, a kernel's in its launch's buffer.
    std::vector<FramePart> results;
    std::uint32_t maxThreads = 1024;

    // What the code mentions.
    std::set<const Routine*> routines;
    std::set<std::uint32_t> sharedVariables;
    bool callsIndirectly = false;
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
    std::vector<Location> places{1};
    std::vector<SharedVariable> sharedVariables;
    std::map<std::string, Address> variables;
    std::set<const Routine*> addressTaken;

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
                        const std::set<std::string>& managed = {});

}  // namespace kernellab::cpu
