#pragma once

#include "core/base/os/files.h"
#include "core/base/text/result.h"
#include "core/compiler/toolkit/releases.h"

namespace kernellab {

struct ToolkitPart {
    std::string name;
    std::string wheelKey;  // In CudaRelease::wheels.
    std::string purpose;
    bool isEssential = false;  // No program that launches children builds without it.

    fs::path path{};        // Empty if it was not found.
    Findings whyMissing{};  // Then the cause, and the way to get it.

    Result<fs::path> require() const;
};

/// The parts of CUDA that the lab uses, all of one version. Each is looked up by itself, since toolkits come
/// incomplete.
struct Toolkit {
    CudaRelease release;

    ToolkitPart nvrtc{.name = "NVRTC", .wheelKey = "nvrtc", .purpose = "compiles", .isEssential = true};
    ToolkitPart nvJitLink{
        .name = "nvJitLink", .wheelKey = "nvjitlink", .purpose = "links", .isEssential = true};
    ToolkitPart cudadevrt{.name = "cudadevrt",
                          .wheelKey = "runtime",
                          .purpose = "lets kernels launch kernels",
                          .isEssential = true};
    ToolkitPart headers{
        .name = "CUDA headers", .wheelKey = "runtime", .purpose = "has cuda_fp16.h and cooperative_groups.h"};
    ToolkitPart crt{.name = "crt headers", .wheelKey = "crt", .purpose = "serves the CUDA headers"};
    ToolkitPart cccl{.name = "CCCL headers", .wheelKey = "cccl", .purpose = "has cub and libcu++"};
    ToolkitPart nvdisasm{.name = "nvdisasm", .wheelKey = "nvdisasm", .purpose = "shows SASS"};
    ToolkitPart curand{.name = "cuRAND headers", .wheelKey = "curand", .purpose = "has curand_kernel.h"};
    ToolkitPart nvcc{.name = "nvcc", .wheelKey = "nvcc", .purpose = "builds a program's host code"};

    Findings passedOver{};  // Damaged files that others stand in for.

    std::vector<const ToolkitPart*> parts() const;
    std::vector<std::string> includeFolders() const;
    bool hasEssentials() const;
};

/// Where `kernellab fetch` puts wheels.
fs::path userWheelFolder();

/// Where to look, in order. KERNELLAB_CUDA, a list with colons, replaces the usual places.
std::vector<fs::path> toolkitRoots();

/// The first version among the roots whose essential parts are all there, or else the first of any. It is of
/// that major version.
Toolkit findToolkit(const std::vector<fs::path>& roots, int major);

/// As the last search found it. For 0, that of the most preferred major version that is whole.
const Toolkit& installedToolkit(int major = 0);

/// The button that gets what that release lacks.
Remedy fetchRemedy(const CudaRelease& release);

/// "`kernellab fetch --cuda 12`"
std::string fetchCommand(const CudaRelease& release);

void searchForToolkitAgain();

}  // namespace kernellab
