#pragma once

#include "core/code/binary/arch.h"
#include "core/compiler/toolkit/toolkit.h"

namespace kernellab {

// Which toolkit builds for which arch, and what to do where none suits. Each piece of advice is for a state
// that this file itself accepts, so following it never leads back.

struct GpuTarget {
    int sm = 0;
    int driverVersion = 0;  // Of CUDA, as in 12040. 0 where any will do.
};

struct BuildTarget {
    Arch arch{};
    int cuda = 0;

    bool operator==(const BuildTarget&) const = default;
};

/// What the user has asked for, and the GPU in mind. `cuda` is 0 unless they named one.
struct TargetWish {
    std::optional<Arch> arch{};
    int cuda = 0;
    std::optional<GpuTarget> gpu{};
};

/// Of all toolkits, installed or not, in rising order.
std::vector<int> buildableSms();

/// The latest arch of that toolkit whose machine code the GPU runs.
std::optional<Arch> nearestArch(int cuda, int gpuSm);

/// What would run on the GPU, with a toolkit that is installed if there is such. Nothing if none can.
std::optional<BuildTarget> targetFor(const GpuTarget& gpu, int cuda = 0);

BuildTarget chooseTarget(const TargetWish& wish);

/// The warning for a virtual arch, and the error for one that the chosen toolkit lacks.
Findings checkArch(const TargetWish& wish, const Location& where);

/// Fails unless an installed toolkit builds for the GPU and its driver.
Status checkServed(const GpuTarget& gpu);

/// Fails unless the driver would load what was built. `askedCuda` is as in TargetWish.
Status checkLoads(const BuildTarget& built, const GpuTarget& gpu, int askedCuda);

Result<fs::path> nvdisasmFor(int sm);

}  // namespace kernellab
