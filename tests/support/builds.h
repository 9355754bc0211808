#pragma once

#include "core/base/os/system.h"
#include "core/lab/session/jobs.h"
#include "tests/support/harness.h"

namespace kernellab {

inline std::optional<GpuTarget> gpuOf(std::optional<int> sm) {
    return sm ? std::optional(GpuTarget{.sm = *sm}) : std::nullopt;
}

inline std::shared_ptr<const Build> buildText(const std::string& text, const Overrides& overrides = {},
                                              std::optional<int> gpuSm = {}) {
    return buildExperiment({{{"test.cu", text}}, overrides, gpuOf(gpuSm)});
}

inline std::shared_ptr<const Build> buildFiles(const std::vector<std::string>& paths,
                                               const Overrides& overrides = {},
                                               std::optional<int> gpuSm = {}) {
    BuildRequest request{{}, overrides, gpuOf(gpuSm)};
    for (const std::string& path : paths)
        request.sources.push_back(readSourceFile(path).value());
    return buildExperiment(request);
}

/// `code` has a kernel k(int* out). Launches it once, with a buffer of `count` zeros.
inline std::string launchingK(std::string_view code, int count = 1,
                              const std::string& shape = "grid = 1\nblock = 1") {
    return withBlock(code, "[buffers]\nout = { type = \"int\", count = " + std::to_string(count) +
                               " }\n[[launch]]\nkernel = \"k\"\nargs = [\"out\"]\n" + shape);
}

/// What KERNELLAB_TEST_DEVICE names.
inline DeviceChoice testDevice() {
    return environmentVariable("KERNELLAB_TEST_DEVICE") == "gpu" ? DeviceChoice::Gpu : DeviceChoice::Cpu;
}

}  // namespace kernellab
