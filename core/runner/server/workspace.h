#pragma once

#include "core/runner/device/device.h"
#include "core/runner/protocol/messages.h"

namespace kernellab {

/// Snapshots that outlast a load, by name. A variable that the module had dropped has no bytes.
using HostSnapshots = std::map<std::string, std::shared_ptr<const std::vector<Bytes>>>;

/// An experiment's buffers on a device, and named snapshots of them.
class Workspace {
public:
    /// Allocates and fills. The workspace must go before the device's next load().
    static Result<std::unique_ptr<Workspace>> create(Device& device, std::vector<BufferSpec> buffers,
                                                     bool keepInputs, HostSnapshots& onHost);
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    ~Workspace();

    /// All work on the buffers goes through this one.
    Stream& stream() const { return *stream_; }

    Result<BoundLaunch> bind(const Launch& launch) const;

    /// Whether the device has room for that many more copies of all buffers.
    Status checkRoom(int copies) const;
    Status keep(const std::string& snapshot);
    Status keepOnHost(const std::string& snapshot);
    /// From the host, it leaves out what may hold addresses, since those were of another load.
    Status restore(const std::string& snapshot);
    bool holds(const std::string& snapshot, int buffer) const;

    /// Gives a snapshot a second name.
    void alias(const std::string& name, const std::string& snapshot);

    const std::vector<DeviceAddress>& addresses() const { return live_; }
    const BufferSpec& buffer(int index) const { return buffers_.at(index); }
    Result<Bytes> read(const protocol::Read& request) const;

    int bufferCount() const { return static_cast<int>(buffers_.size()); }

    // For a buffer of plain numbers.
    Result<Number> readFirst(int buffer) const;
    Status writeFirst(int buffer, Number value) const;

    Status zero(int buffer) const;

private:
    using Addresses = std::vector<DeviceAddress>;  // 0 for a variable that the module has dropped.

    Workspace(Device& device, std::vector<BufferSpec> buffers, HostSnapshots& onHost)
        : device_(&device), onHost_(&onHost), buffers_(std::move(buffers)) {}

    Status prepare(bool keepInputs);
    Result<DeviceAddress> allocate(const BufferSpec& buffer);
    Status fill(const BufferSpec& buffer, DeviceAddress address) const;
    Status copyAll(const Addresses& to, const Addresses& from) const;
    Status readStretch(const protocol::Read& request, std::uint64_t offset, Bytes& into) const;
    Result<const Addresses*> addressesOf(const std::string& snapshot) const;

    Device* device_;
    HostSnapshots* onHost_;
    std::unique_ptr<Stream> stream_;
    Addresses owned_;
    std::vector<BufferSpec> buffers_;
    Addresses live_;
    std::map<std::string, Addresses> snapshots_;
};

}  // namespace kernellab
