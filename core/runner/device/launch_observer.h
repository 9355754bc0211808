#pragma once

#include "core/base/text/finding.h"
#include "core/runner/protocol/work.h"

namespace kernellab {

/// What a device that sees every device launch has seen. Each function starts its record anew.
class LaunchObserver {
public:
    virtual ~LaunchObserver() = default;

    virtual std::uint64_t takeLaunchCount() = 0;
    virtual GridCounts takeGridCounts() = 0;
    virtual Findings takeFailedLaunches() = 0;
    virtual GridLog takeGridLog() = 0;
};

}  // namespace kernellab
