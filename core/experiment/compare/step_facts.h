#pragma once

#include "core/experiment/plan/plan.h"

namespace kernellab {

/// What the device and its driver can do.
struct Abilities {
    bool whileNodes = true;  // And programmatic launches in graphs.
    bool cooperativeLaunch = true;
    bool deviceLaunches = true;  // Not under MPS.
};

/// What decides whether a strategy applies to a loop, and in which form. An empty reason means that it can.
struct StepFacts {
    const Loop& loop;
    int sm = 0;
    Abilities abilities{};
    bool usesOldRuntime = false;  // It has no tail launches.
    bool hasChildren = false;
    bool hasGridBarrier = false;
    bool readsElements = false;
    bool hasLargeZero = false;
    std::string whyNoCode{};    // Why no CUDA C++ can be added to the program.
    std::string whyNoParent{};  // Why no generated kernel can launch the step, or hold it.
    std::string whyNoBodies{};  // Why the kernels' bodies cannot stand in another kernel,
    std::string whyNoBlocks{};  // or run there one block after another.

    /// Whether there is anything to do between two steps.
    bool hasChores() const { return loop.repeat.until || !loop.repeat.zero.empty(); }
};

StepFacts factsOf(const Program& program, const Loop& loop, const std::vector<BufferSpec>& buffers,
                  std::uint32_t loopParameterBytes);

/// One thread clears a buffer between two steps, unless it is large.
constexpr bool isLargeZero(std::uint64_t bytes) {
    return bytes > 512;
}

/// Of the kernel that clears those.
std::uint32_t blocksForClearing(const Loop& loop, const std::vector<BufferSpec>& buffers);
constexpr std::uint32_t kThreadsForClearing = 256;

bool hasMixedBlocks(const Loop& loop);

/// The index of the source that defines a kernel.
std::size_t homeOf(const Program& program, const std::string& kernel);

/// All kernels that it may launch, at any depth.
std::set<std::string> descendantsOf(const Program& program, const std::string& kernel);

/// Each function that may run in a step, children included.
std::vector<const ptx::Function*> functionsOfStep(const Program& program, const Loop& loop);

}  // namespace kernellab
