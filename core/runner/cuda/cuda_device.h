#pragma once

#include "core/runner/device/device.h"

#include <memory>

namespace kernellab {

/// The GPU of that index. While it lives it takes over this process's standard output and error,
/// since that is where the driver puts device printf and failed asserts.
Result<std::unique_ptr<Device>> openCudaDevice(int index);

}  // namespace kernellab
