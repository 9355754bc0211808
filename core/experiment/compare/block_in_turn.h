#pragma once

#include "core/compiler/program/program.h"

namespace kernellab {

/// The arguments that lab_blockI takes before the kernel's own: blockIdx, gridDim, threadIdx and blockDim.
constexpr std::size_t kPlaceArguments = 4;

/// "@!%p1 ", or nothing.
std::string guardOf(const ptx::Instruction& instruction);

bool isBlockBarrier(const ptx::Instruction& instruction);
/// A barrier of the block, or an operation of the warp.
bool isMeetingOfThreads(const ptx::Instruction& instruction);

/// __syncthreads and its reducing forms.
bool isPlainBarrier(const ptx::Instruction& instruction);

/// Rewrites a kernel so that a thread can go on after it, to the next of its blocks.
///
/// A thread that has returned is then still there, and the others would wait for it for ever. So it stays
/// behind and answers: each barrier starts with a vote on whether anyone is still in the kernel, and a
/// shuffle or vote of the whole warp with a ballot of the lanes that are.
class BlockInTurn {
public:
    BlockInTurn(const Unit& unit, const ptx::Function& kernel, bool isReshaped);

    std::string beginning() const;
    /// To be called for the instructions in their order.
    std::string rewritten(std::size_t index);
    /// It also keeps the next block from reusing shared memory too early.
    std::string ending() const;

private:
    std::string barrier(const ptx::Instruction& instruction) const;
    std::string collective(const ptx::Instruction& instruction, std::string_view text);
    bool isFullMask(const ptx::Operand& mask) const;

    const Unit& unit_;
    const ptx::Function& kernel_;
    bool isReshaped_;
    bool reduces_;
    bool hasCollectives_;
    bool knowsLiveLanes_ = false;  // No lane can have returned since the last ballot.
};

}  // namespace kernellab
