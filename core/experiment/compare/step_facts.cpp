#include "core/experiment/compare/step_facts.h"

#include "core/compiler/program/compiler.h"
#include "core/experiment/compare/block_in_turn.h"
#include "core/experiment/compare/divergence.h"
#include "core/experiment/compare/step_function.h"
#include "core/experiment/compare/without_launches.h"

#include <algorithm>

namespace kernellab {
namespace {

std::string whyNoCode(const Program& program, const Loop& loop, std::uint32_t loopParameterBytes) {
    constexpr std::size_t kMostParameterBytes = 4080;  // Of a device launch's 4 KB.
    if (isPtxSource(program.sources[homeOf(program, loop.launches[0].kernel)]))
        return "The generated kernels are CUDA C++, and the step is PTX.";
    if (loopParameterBytes > kMostParameterBytes)
        return "The step's arguments are too large to pass on.";
    return {};
}

std::string whyNoParent(const Program& program, const StepFacts& step) {
    if (!program.options.rdc || !program.options.devrt)
        return "The generated kernels need -rdc and cudadevrt, and one of them is off.";
    if (step.hasGridBarrier)
        return "The step has a grid barrier, so only the host can launch it.";
    return step.whyNoCode;
}

std::string whyNoBodies(const Program& program, const Loop& loop) {
    for (const Launch& launch : loop.launches) {
        if (homeOf(program, launch.kernel) != homeOf(program, loop.launches[0].kernel))
            return "The step's kernels are defined in different files.";
        if (std::string why = whyNotInlined(program, launch.kernel); !why.empty())
            return why;
    }
    return {};
}

/// Below sm_70, a warp's threads must come to a barrier or a warp operation together.
bool splitsWarpAtMeeting(const Program& program, const Launch& launch, bool isReshaped) {
    const ptx::Function& kernel = *program.units[homeOf(program, launch.kernel)]->module.find(launch.kernel);
    const bool hasIdleLanes = isReshaped && volume(launch.block) % 32 != 0 &&
                              std::ranges::any_of(kernel.instructions, isMeetingOfThreads);
    return program.options.arch.sm < 70 &&
           (hasIdleLanes || mayLeaveBefore(kernel, isMeetingOfThreads, launch.block[0] % 32 == 0));
}

std::string whyNoBlocks(const Program& program, const Loop& loop) {
    for (const Launch& launch : loop.launches)
        if (std::string why = whyNotBlockByBlock(program, launch.kernel, hasMixedBlocks(loop)); !why.empty())
            return why;
    for (const Launch& launch : loop.launches)
        if (splitsWarpAtMeeting(program, launch, hasMixedBlocks(loop)))
            return "Part of a warp may return before a barrier or a warp operation. Below sm_70, it cannot "
                   "wait for the rest elsewhere.";
    return whyNoBodies(program, loop);
}

}  // namespace

StepFacts factsOf(const Program& program, const Loop& loop, const std::vector<BufferSpec>& buffers,
                  std::uint32_t loopParameterBytes) {
    StepFacts step{.loop = loop, .sm = program.options.arch.sm};
    for (const Launch& launch : loop.launches) {
        step.hasChildren |= needsDeviceRuntime(program, launch.kernel);
        step.hasGridBarrier |= launch.isCooperative;
        step.readsElements |= !launch.elementsRead().empty();
    }
    step.usesOldRuntime = std::ranges::any_of(program.options.defines, [](const std::string& define) {
        return define.starts_with("CUDA_FORCE_CDP1_IF_SUPPORTED");
    });
    step.hasLargeZero = blocksForClearing(loop, buffers) > 0;
    step.whyNoCode = whyNoCode(program, loop, loopParameterBytes);
    step.whyNoParent = whyNoParent(program, step);
    step.whyNoBodies = whyNoBodies(program, loop);
    step.whyNoBlocks = whyNoBlocks(program, loop);
    return step;
}

std::uint32_t blocksForClearing(const Loop& loop, const std::vector<BufferSpec>& buffers) {
    constexpr std::uint64_t kBytesPerBlock = kThreadsForClearing * 16 * 4;
    constexpr std::uint64_t kMostBlocks = 4096;
    std::uint64_t largest = 0;
    for (const int buffer : loop.repeat.zero)
        largest = std::max(largest, buffers[buffer].bytes());
    return isLargeZero(largest) ? std::min(kMostBlocks, (largest + kBytesPerBlock - 1) / kBytesPerBlock) : 0;
}

bool hasMixedBlocks(const Loop& loop) {
    return std::ranges::count(loop.launches, loop.launches[0].block, &Launch::block) <
           std::ssize(loop.launches);
}

std::size_t homeOf(const Program& program, const std::string& kernel) {
    const auto defines = [&kernel](const auto& unit) {
        const ptx::Function* function = unit->module.find(kernel);
        return function && function->hasBody;
    };
    return std::ranges::find_if(program.units, defines) - program.units.begin();
}

std::set<std::string> descendantsOf(const Program& program, const std::string& kernel) {
    std::set<std::string> seen;
    for (std::vector<std::string> open{kernel}; !open.empty();) {
        const std::vector<std::string> children = program.references.kernelsLaunchedBy(open.back());
        open.pop_back();
        for (const std::string& child : children)
            if (seen.insert(child).second)
                open.push_back(child);
    }
    return seen;
}

std::vector<const ptx::Function*> functionsOfStep(const Program& program, const Loop& loop) {
    std::set<std::string> kernels;
    for (const Launch& launch : loop.launches) {
        kernels.insert(launch.kernel);
        kernels.merge(descendantsOf(program, launch.kernel));
    }
    std::set<std::string> names = kernels;
    for (const std::string& kernel : kernels)
        names.merge(program.references.reachedFrom(kernel));
    std::vector<const ptx::Function*> functions;
    for (const auto& unit : program.units)
        for (const ptx::Function& function : unit->module.functions)
            if (function.hasBody && names.contains(function.name))
                functions.push_back(&function);
    return functions;
}

}  // namespace kernellab
