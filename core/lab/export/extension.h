#pragma once

#include "core/lab/export/subject.h"

namespace kernellab {

/// extension.cpp, which gives PyTorch the function over tensors.
std::string extensionSource(const Subject& subject);

}  // namespace kernellab
