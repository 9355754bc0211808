#pragma once

#include "core/analysis/binaries/inspection.h"

namespace kernellab {

struct LookUp {
    int gpuSm = kDefaultSm;
    std::string name{};       // Empty to only load.
    int driverVersion = 130;  // Of CUDA: 124 for 12.4.
};

/// What the driver would answer.
struct Prediction {
    std::string load = "CUDA_SUCCESS";
    std::string lookUp{};  // Empty if there is no name, or the load fails.
    Findings findings{};
    LookUp assumed{};
};

/// For cuModuleLoad and cuModuleGetFunction. Of a file with several modules, the one that comes closest
/// counts.
Prediction predictLookUp(const Inspection& binary, const LookUp& wanted);

/// A line on what the two calls would return.
std::string describe(const Prediction& prediction);

/// "12.4" as 124.
std::optional<int> parseCudaVersion(std::string_view text);

}  // namespace kernellab
