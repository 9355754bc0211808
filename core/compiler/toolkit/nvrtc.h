#pragma once

#include "core/base/text/bytes.h"
#include "core/code/cpp/includes.h"
#include "core/code/device_part/device_part.h"
#include "core/compiler/toolkit/options.h"

#include <map>

namespace kernellab {

struct NvrtcOutput {
    bool succeeded = false;
    std::string log;
    std::string ptx;
    Bytes cubin;                                      // Empty for a virtual arch.
    std::map<std::string, std::string> loweredNames;  // By name expression.
    Bytes ltoIr;                                      // Only for link-time optimisation.
};

/// Fails only when NVRTC itself is missing; a source that does not compile is an output that has not
/// succeeded.
Result<NvrtcOutput> runNvrtc(const SourceFile& source, const DevicePart& part, const BuildOptions& options);

/// In rising order.
Result<std::vector<int>> supportedSms(int cuda = 0);

/// "13.0"
Result<std::string> nvrtcVersionText(int cuda = 0);

}  // namespace kernellab
