#pragma once

#include "core/lab/session/build.h"
#include "core/lab/session/report.h"
#include "core/runner/client/runner_client.h"

namespace kernellab {

constexpr std::uint64_t kMostKeptBytes = 64 << 20;

enum class DeviceChoice { Auto, Gpu, Cpu };

inline GpuTarget targetOf(const DeviceInfo& device) {
    return {.sm = device.sm, .driverVersion = device.driverVersion};
}

/// The GPU of that index, or else the first that an installed toolkit builds for, or else the first.
Result<DeviceInfo> chooseGpu(const protocol::Machine& machine, std::optional<int> index);

/// Auto takes that GPU, unless the CPU device must stand in for one that no installed toolkit builds for.
Result<DeviceInfo> chooseDevice(const protocol::Machine& machine, DeviceChoice choice,
                                std::optional<int> gpuIndex);

/// A runner that stays warm, and what it has loaded. For one thread at a time.
class Session {
public:
    explicit Session(std::vector<std::string> runnerCommand = localRunnerCommand())
        : runner_(std::move(runnerCommand)) {}

    /// From now on the runner is started behind this command prefix, such as "ssh HOST". Empty for this
    /// machine.
    void connectTo(std::string remote) {
        runner_.connectTo(std::move(remote));
        machine_.reset();
    }

    /// Ends the runner, and with it an allocation and the last run's buffers. The next job starts another.
    void release() {
        runner_.release();
        ++loads_;
    }

    Result<protocol::Machine> machine(const Control& control = {});
    /// Without an index, the first that an installed toolkit builds for.
    void useGpu(std::optional<int> index) { gpu_ = index; }

    Result<DeviceInfo> chooseDevice(DeviceChoice choice, const Control& control = {});

    /// Starts a runner and its context if there is none, so that the next run need not wait for them.
    void warmUp(DeviceChoice choice, const Control& control = {});

    /// Replaces the runner's module and buffers, and so ends all handles to the earlier ones.
    Status load(protocol::Setup setup, const Control& control = {});
    /// What a BufferHandle needs to read from the last load.
    std::uint64_t currentLoad() const { return loads_; }
    /// For requests about what is loaded.
    RunnerClient& runner() { return runner_; }

    Result<Bytes> read(const BufferHandle& buffer, const ElementRange& range, const Control& control = {});

    /// Copies as many of the buffers as fit in `bytes`, so that read() still has them after the next load.
    void keep(const std::vector<BufferHandle>& buffers, std::uint64_t bytes, const Control& control = {});

    /// As the name's ending says: .npy, .csv or .tsv, and else raw bytes.
    Status save(const BufferHandle& buffer, const fs::path& path, const Control& control = {});

    int runnerProcessId() { return runner_.processId(); }

private:
    // For work that runs none of the user's code: starting the driver, and filling or reading large buffers.
    static constexpr double kHousekeepingSeconds = 300;

    Result<Bytes> readStored(const BufferHandle& buffer, const ElementRange& range, const Control& control);

    RunnerClient runner_;
    std::optional<protocol::Machine> machine_;
    std::optional<int> gpu_;
    std::uint64_t loads_ = 0;
    int warmProcessId_ = 0;
};

/// As chooseGpu() has it. Starting the driver takes longer than a build, so the answer is kept until a
/// reboot.
std::optional<GpuTarget> localGpu();

}  // namespace kernellab
