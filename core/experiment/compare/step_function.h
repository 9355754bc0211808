#pragma once

#include "core/compiler/program/program.h"

// Generated kernels call lab_bodyI or lab_blockI for the I-th kernel of the step. Neither has a definition:
// the kernel's PTX takes the place of each call.

namespace kernellab {

/// Why a kernel cannot be the end of another with the same grid and block; empty if it can.
std::string whyNotInlined(const Program& program, const std::string& kernel);

/// Why, besides, one block cannot run several of its blocks in turn. With `isReshaped`, that block has
/// another shape.
std::string whyNotBlockByBlock(const Program& program, const std::string& kernel, bool isReshaped);

/// The unit's PTX with those calls replaced. An entry of `kernels` is null for one that is not in this unit.
std::string withStepInlined(const Unit& unit, const std::vector<const ptx::Function*>& kernels,
                            bool isReshaped);

}  // namespace kernellab
