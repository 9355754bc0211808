#pragma once

#include "core/code/ptx/module.h"

// The PTX with which a traced kernel notes when it ran. It uses the registers of kRecordRegisters.

namespace kernellab {

/// `number` is the kernel's, from 1. With `sharesSelf`, it leaves its record's index where its device
/// functions find it.
std::string stampAtEntry(const ptx::Function& kernel, std::size_t number, bool sharesSelf);

std::string stampBefore(const ptx::Instruction& exit);

/// The definition of kTimerKernel.
std::string timerKernel();

/// The first thread of a grid adds one to the count at that offset of kFailuresVariable.
std::string countOfGrid(std::size_t offset);

}  // namespace kernellab
