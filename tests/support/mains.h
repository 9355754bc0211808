#pragma once

#include "core/compiler/toolkit/toolkit.h"
#include "tests/support/device_fixture.h"

namespace kernellab {

/// A library with AddressSanitizer cannot be loaded into a user's program.
inline bool canRunMains() {
#ifdef __SANITIZE_ADDRESS__
    return false;
#else
    return !installedToolkit().nvcc.path.empty();
#endif
}

inline RunReport execSources(DeviceFixture& device, std::vector<SourceFile> sources, MainOptions main = {}) {
    const auto build =
        buildWithMain({.sources = std::move(sources),
                       .gpu = targetOf(device.session.chooseDevice(device.options.device).value())});
    RunOptions options = device.options;
    options.main = std::move(main);
    options.main.input = options.main.input.value_or("");
    RunReport report = build->ok() ? runMain(device.session, *build, options) : RunReport();
    append(report.findings, build->findings);
    return report;
}

}  // namespace kernellab
