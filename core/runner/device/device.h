#pragma once

#include "core/base/data/buffer_contents.h"
#include "core/runner/device/debuggee.h"
#include "core/runner/device/launch_observer.h"
#include "core/runner/device/stream.h"

namespace kernellab {

/// Something that runs kernels: one module, its memory and its streams.
class Device {
public:
    virtual ~Device() = default;

    /// Puts the device in the state of a program that has just started. Memory and streams must have gone.
    virtual Status load(const ModuleImage& module, const Limits& limits) = 0;
    virtual Result<KernelHandle> findKernel(const Launch& launch) = 0;
    virtual Result<DeviceAddress> findVariable(const std::string& symbol) = 0;
    /// How many of the launch's blocks can run at once, within its own limit for each multiprocessor.
    virtual Result<std::uint64_t> maxResidentBlocks(const BoundLaunch& launch) = 0;

    virtual Result<DeviceAddress> allocate(const BufferSpec& buffer) = 0;
    virtual void free(DeviceAddress address) = 0;
    virtual std::uint64_t freeBytes() = 0;

    virtual Result<std::unique_ptr<Stream>> createStream() = 0;
    /// Null on a device that does not see what kernels launch.
    virtual LaunchObserver* observer() { return nullptr; }

    /// Null unless the module was loaded for that.
    virtual Debuggee* debuggee() { return nullptr; }

    /// For a device that lets its order be chosen. Nothing goes back to the module's.
    virtual void useOrder(const std::optional<Order>& /*order*/) {}

    /// For a device that checks for races, and was loaded to do so.
    virtual void pauseChecks(bool /*arePaused*/) {}

    /// What device printf wrote since the last call.
    virtual std::string takePrinted() = 0;
    /// What went wrong with printf since the last call, as far as the device can tell.
    virtual Findings takeWarnings() { return {}; }
    /// Does what was put off to answer sooner. Called when no request is waiting.
    virtual void tidyUp() {}
    /// After some faults, only a new process can use the device again.
    virtual bool isBeyondUse() const = 0;
};

}  // namespace kernellab
