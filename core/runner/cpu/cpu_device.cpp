#include "core/runner/cpu/cpu_device.h"

#include "core/base/os/system.h"
#include "core/base/text/strings.h"
#include "core/runner/cpu/cpu_stream.h"
#include "core/runner/cpu/machine.h"

#include <fmt/core.h>

#include <utility>

namespace kernellab {
namespace {

using cpu::Allocation;

class CpuDevice final : public Device, public LaunchObserver {
public:
    explicit CpuDevice(ProgressSink onProgress) : onProgress_(std::move(onProgress)) {}

    Status load(const ModuleImage& module, const Limits& limits) override {
        order_ = module.order;
        machine_.emplace(limits, module);
        pausedObservers_.clear();
        machine_->onProgress = onProgress_;
        debuggee_ = module.isDebugged ? &cpu::attachDebugger(*machine_) : nullptr;
        KL_ASSIGN(machine_->image, cpu::loadImage(module.ptx, machine_->memory, {}, module.isDebugged));
        return {};
    }

    Result<KernelHandle> findKernel(const Launch& launch) override {
        const cpu::Routine* kernel = machine_->image.findKernel(launch.kernel);
        if (!kernel)
            return fail("kernel-not-in-module"_id,
                        fmt::format("The module has no kernel '{}'.", launch.kernel));
        if (Findings unsupported = machine_->image.unsupportedIn(*kernel); !unsupported.empty())
            return Failure(std::move(unsupported));
        if (std::uint64_t{launch.sharedBytes} + kernel->staticSharedBytes > cpu::kMaxSharedBytes)
            return fail("too-many-resources"_id, fmt::format("A block can have at most {} of shared memory.",
                                                             describeBytes(cpu::kMaxSharedBytes)));
        if (volume(launch.block) > kernel->maxThreads)
            return fail("too-many-resources"_id,
                        fmt::format("The kernel's __launch_bounds__ allow {} threads a block, not {}.",
                                    kernel->maxThreads, volume(launch.block)));
        return const_cast<cpu::Routine*>(kernel);
    }

    Result<std::uint64_t> maxResidentBlocks(const BoundLaunch& bound) override {
        const Launch& launch = *bound.launch;
        const int fitting = cpu::occupancyOf(*static_cast<const cpu::Routine*>(bound.kernel),
                                             static_cast<int>(volume(launch.block)), launch.sharedBytes);
        return std::uint64_t{cpu::kMultiprocessors} *
               (launch.mostBlocksPerSm > 0 ? std::min(fitting, launch.mostBlocksPerSm) : fitting);
    }

    Result<DeviceAddress> findVariable(const std::string& symbol) override {
        if (const auto found = machine_->image.variables.find(symbol);
            found != machine_->image.variables.end())
            return found->second;
        return fail("kernel-not-in-module"_id, fmt::format("The module has no variable '{}'.", symbol));
    }

    Result<DeviceAddress> allocate(const BufferSpec& buffer) override {
        const cpu::Address address =
            machine_->memory.allocate(Allocation::Kind::Buffer, buffer.bytes(), buffer.name);
        if (address == 0)
            return fail("out-of-memory"_id,
                        fmt::format("This machine has no room for '{}', of {}.", buffer.name,
                                    describeBytes(buffer.bytes())),
                        buffer.where);
        machine_->memory.find(address)->elementBytes = buffer.type.size;
        return address;
    }

    /// A quarter is left for the interpreter and the rest of the machine.
    std::uint64_t freeBytes() override { return availableMemoryBytes() / 4 * 3; }

    void free(DeviceAddress address) override { machine_->memory.release(address); }

    Result<std::unique_ptr<Stream>> createStream() override { return cpu::openStream(*machine_); }

    Debuggee* debuggee() override { return debuggee_; }
    LaunchObserver* observer() override { return this; }
    std::uint64_t takeLaunchCount() override { return std::exchange(machine_->deviceLaunches, 0); }
    Findings takeFailedLaunches() override { return machine_->takeFailures(); }
    GridLog takeGridLog() override { return machine_->log ? std::exchange(*machine_->log, {}) : GridLog(); }

    GridCounts takeGridCounts() override {
        GridCounts counts;
        for (const auto& [kernel, count] : std::exchange(machine_->gridCounts, {}))
            counts[kernel->symbol] += count;
        return counts;
    }

    void useOrder(const std::optional<Order>& order) override {
        machine_->order = cpu::OrderChooser(order.value_or(order_));
    }

    void pauseChecks(bool arePaused) override {
        if (arePaused == pausedObservers_.empty())
            std::swap(pausedObservers_, machine_->observers);
    }

    std::string takePrinted() override { return machine_ ? machine_->printer.takeText() : ""; }
    Findings takeWarnings() override { return machine_ ? machine_->takeWarnings() : Findings(); }
    bool isBeyondUse() const override { return false; }

private:
    ProgressSink onProgress_;
    Order order_;
    Debuggee* debuggee_ = nullptr;
    std::vector<std::unique_ptr<cpu::Observer>>
        pausedObservers_;  // They outlive the memory that they have notes in.
    std::optional<cpu::Machine> machine_;
};

}  // namespace

DeviceInfo describeCpuDevice() {
    return {DeviceKind::Cpu, "CPU simulator", 90, availableMemoryBytes(), cpu::kMultiprocessors};
}

std::unique_ptr<Device> openCpuDevice(ProgressSink onProgress) {
    return std::make_unique<CpuDevice>(std::move(onProgress));
}

}  // namespace kernellab
