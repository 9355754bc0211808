#pragma once

#include "core/base/os/files.h"
#include "core/base/text/control.h"
#include "core/base/text/result.h"

namespace kernellab {

/// Installs the parts that installedToolkit(major) lacks from NVIDIA's wheels of the same version, each in a
/// folder of its own within `into`. installedToolkit() then has them, if that is a place where it looks.
Status fetchMissingParts(int major, const fs::path& into, const Control& control = {});

}  // namespace kernellab
