#pragma once

#include "core/device/device.h"
#include "core/protocol/messages.h"

namespace kernellab {

/// An experiment's buffers on a device, and named snapshots of them.
class Workspace {
public:
    /// Allocates and fills. The memory is the device's until its next load().
    static Result<Workspace> create(Device& device, std::vector<BufferSpec> buffers, bool keepInputs);

    Result<BoundLaunch> bind(const Launch& launch) const;

    Status keep(const std::string& snapshot);
    Status restore(const std::string& snapshot);

    /// Where the buffers first differ from a snapshot. Reals may differ by the relative `tolerance`.
    Result<std::optional<protocol::Mismatch>> compare(const std::string& snapshot, double tolerance) const;

    Result<Bytes> read(const protocol::Read& request) const;

private:
    using Addresses = std::vector<DeviceAddress>;  // 0 for a variable that the module has dropped.

    Workspace(Device& device, std::vector<BufferSpec> buffers)
        : device_(&device), buffers_(std::move(buffers)) {}
    Status checkRoom(int copies) const;
    Status fill(const BufferSpec& buffer, DeviceAddress address) const;
    Status copyAll(const Addresses& to, const Addresses& from) const;
    Result<const Addresses*> addressesOf(const std::string& snapshot) const;

    Device* device_;
    std::vector<BufferSpec> buffers_;
    Addresses live_;
    std::map<std::string, Addresses> snapshots_;
};

}  // namespace kernellab
