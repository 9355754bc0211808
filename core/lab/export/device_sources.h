#pragma once

#include "core/lab/export/user_files.h"

namespace kernellab {

/// What nvcc compiles, and how.
struct DeviceSources {
    std::vector<std::string> files;  // .cu and .ptx. Their names, like the flags, are safe in a shell.
    std::vector<std::string> flags;  // Without the arch, -rdc and the include folders.
    std::vector<std::string> includeFolders;
    std::string beforeHostCode{};  // Where the host launches by name, the start of loop.cu.
    bool hasUsersHostCode = false;
    bool needsDeviceLink = false;
};

/// Adds the files that include the user's, and those with generated kernels.
Result<DeviceSources> addDeviceSources(const Subject& subject, const PlacedSources& placed,
                                       ProjectFiles& files);

}  // namespace kernellab
