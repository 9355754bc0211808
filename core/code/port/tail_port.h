#pragma once

#include "core/base/text/result.h"
#include "core/code/cpp/includes.h"

namespace kernellab {

/// The source with tail launches in place of each cudaDeviceSynchronize in device code. Fails, with the line
/// and the reason, where that cannot be done safely.
Result<std::string> portToTailLaunches(const SourceFile& source, const std::vector<Header>& headers);

}  // namespace kernellab
