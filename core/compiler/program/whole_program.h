#pragma once

#include "core/compiler/program/program.h"

#include <stop_token>

namespace kernellab {

/// A program with its host code, built by nvcc. Its files are kept in the user's cache.
struct WholeProgram {
    std::shared_ptr<const Program> device{};
    std::vector<fs::path> objects{};
    int registeringObjects = 0;
    std::optional<Location> oldWait{};  // The first cudaDeviceSynchronize in device code.
    bool readsClock = false;
    std::vector<std::string> libraries{};  // Of NVIDIA's that it calls, such as "cublas".
};

/// The names are those that the lab's library has for the program.
struct HostedNames {
    std::string registerFunction, oldWaitFunction;
};

Result<WholeProgram> buildWholeProgram(const std::vector<SourceFile>& sources, const BuildOptions& options,
                                       const HostedNames& names, const std::stop_token& stop);

/// NVIDIA's runtime, as a shared library.
Result<fs::path> findRuntimeLibrary(const BuildOptions& options);

struct HostLink {
    fs::path library;  // The lab's.
    bool isForGpu = false;
    bool isPortable = false;  // It then needs only glibc and the two libraries, which may lie beside it.
};

Result<fs::path> linkExecutable(const WholeProgram& program, const HostLink& link,
                                const std::stop_token& stop);

}  // namespace kernellab
