#pragma once

#include "core/runner/hosted/recorder.h"

#include <mutex>

namespace kernellab::hosted {

/// The lab, as its library in a user's program sees it. It is never destroyed, since a program's destructors
/// may call CUDA.
class LabLink {
public:
    static LabLink& get();

    void send(const HostNews& news);

    /// For a failure that programs often fail to check. The first few are told, with their lines.
    void tellFailedCall(std::string_view what, std::string_view error);

    /// The launch with its arguments packed, and its place in the host's code if anything will show that.
    Launch describeLaunch(const std::string& kernel, const Dim3& grid, const Dim3& block,
                          std::size_t sharedBytes, void* const* arguments) const;

    const HostSetup setup;
    std::recursive_mutex mutex;  // For all that follows, and for the state of the runtime.
    Allocations allocations;
    Recorder recorder{setup, allocations};
    /// Says what the device still knows, when a signal ends the program. It must not wait for the device.
    std::function<void()> onEnding;

private:
    LabLink();

    std::recursive_mutex sending_;
    int failedCalls_ = 0;
};

/// The place in the program from which the library was called.
Location hostPlace();

}  // namespace kernellab::hosted
