#pragma once

#include "core/compiler/program/program.h"

namespace kernellab {

constexpr const char* kWhyNoDeviceLaunches = "The driver allows no device launches here, as under MPS.";

/// Whether running that kernel would call the device runtime.
bool needsDeviceRuntime(const Program& program, const std::string& kernel);

/// A module that loads under MPS: it has no cudadevrt, and each function that called that only traps.
std::shared_ptr<const Program> withoutDeviceLaunches(const Program& program);

}  // namespace kernellab
