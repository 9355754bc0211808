#pragma once

#include "core/lab/session/build.h"

namespace kernellab {

/// In the order of kExportTargets.
enum class ExportTarget { CMake, Driver, CuPy, PyCuda, PyTorch };
inline const std::vector<std::string> kExportTargets{"cmake", "driver", "cupy", "pycuda", "torch"};

/// Writes a project that builds and runs without the lab into `folder`, which must be new or empty.
/// It runs one strategy of the loop, or for an empty `strategy` what Run runs.
Status exportProject(const Build& build, const std::string& strategy, ExportTarget target,
                     const fs::path& folder);

}  // namespace kernellab
