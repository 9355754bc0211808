#pragma once

#include "core/runner/cpu/block.h"

namespace kernellab::cpu {

/// Knows the grids of a run, and describes a thread's place among them.
class StopWriter {
public:
    void noteQueued(const Task& task, const Submitter& by, std::uint64_t moment);
    void noteStart(const Task& task);
    void noteEnd(const Task& task);

    /// The thread's place and calls.
    static DebugStop describeThread(Warp& warp, int lane, std::uint64_t moment);

    /// Adds the launches that led there, the block's other threads, and the grids.
    void addSurroundings(DebugStop& stop, Block& block, const std::string& across) const;

private:
    struct Launched {
        const Routine* by = nullptr;  // Null for the host.
        ThreadId thread;
        int place = 0;
        std::uint64_t moment = 0;
        std::shared_ptr<const Launched> earlier;
    };

    std::map<std::uint64_t, std::shared_ptr<const Launched>> launched_;  // By serial.
    std::map<const Routine*, GridStanding> grids_;
};

}  // namespace kernellab::cpu
