#include "core/runner/cuda/gpu_health.h"

#include "core/base/os/shared_library.h"
#include <fmt/core.h>

namespace kernellab {
namespace {

/// The few functions of NVML that are needed. Its header is not among the toolkit's parts that the lab uses.
struct Nvml {
    int (*findDevice)(const char* pciBusId, void** device) = nullptr;
    int (*findByUuid)(const char* uuid, void** device) = nullptr;
    int (*migMode)(void* device, unsigned* current, unsigned* pending) = nullptr;
    int (*throttleReasons)(void* device, unsigned long long* reasons) = nullptr;
    int (*computeProcesses)(void* device, unsigned* count, void* list) = nullptr;
};

std::optional<Nvml> loadNvml() {
    const auto library = SharedLibrary::open("libnvidia-ml.so.1");
    Nvml nvml;
    int (*initialize)() = nullptr;
    const bool works = library && library->bind(initialize, "nvmlInit_v2") &&
                       library->bind(nvml.findDevice, "nvmlDeviceGetHandleByPciBusId_v2") &&
                       library->bind(nvml.throttleReasons, "nvmlDeviceGetCurrentClocksThrottleReasons") &&
                       library->bind(nvml.computeProcesses, "nvmlDeviceGetComputeRunningProcesses_v3") &&
                       library->bind(nvml.findByUuid, "nvmlDeviceGetHandleByUUID") &&
                       library->bind(nvml.migMode, "nvmlDeviceGetMigMode") && initialize() == 0;
    return works ? std::optional(nvml) : std::nullopt;
}

/// Empty if the clock is not held down.
std::string_view whyThrottled(unsigned long long reasons) {
    constexpr unsigned long long kPower = 0x4 | 0x80;
    constexpr unsigned long long kHeat = 0x20 | 0x40;
    constexpr unsigned long long kHardwareSlowdown = 0x8;
    if ((reasons & kHeat) != 0)
        return "to limit its heat";
    if ((reasons & kPower) != 0)
        return "to limit its power";
    return (reasons & kHardwareSlowdown) != 0
               ? "for heat, power or a change of its clocks: the driver does not say which"
               : "";
}

/// Under MIG the whole GPU's list has the processes of other instances, which share none of our cores. Null
/// if our instance is not found.
void* partThatWeUse(const Nvml& nvml, void* gpu, const std::array<char, 16>& uuid) {
    unsigned isSplit = 0;
    unsigned pending = 0;
    if (nvml.migMode(gpu, &isSplit, &pending) != 0 || isSplit == 0)
        return gpu;
    std::string name = "MIG";
    for (std::size_t i = 0; i < uuid.size(); ++i)
        name += fmt::format("{}{:02x}", i == 0 || (i % 2 == 0 && i >= 4 && i <= 10) ? "-" : "",
                            static_cast<unsigned char>(uuid[i]));
    void* instance = nullptr;
    return nvml.findByUuid(name.c_str(), &instance) == 0 ? instance : nullptr;
}

}  // namespace

Findings gpuDisturbances(const std::string& pciBusId, const std::array<char, 16>& uuid) {
    static const std::optional<Nvml> nvml = loadNvml();
    Findings findings;
    void* gpu = nullptr;
    if (!nvml || nvml->findDevice(pciBusId.c_str(), &gpu) != 0)
        return findings;
    if (unsigned long long reasons = 0;
        nvml->throttleReasons(gpu, &reasons) == 0 && !whyThrottled(reasons).empty())
        findings.push_back(
            warning("gpu-throttled"_id,
                    fmt::format("The GPU lowered its clock while it was timed, {}.", whyThrottled(reasons))));
    // Given no room for the list, it answers with the list's length. After any other error that means
    // nothing.
    constexpr int kInsufficientSize = 7;
    unsigned processes = 0;
    if (void* part = partThatWeUse(*nvml, gpu, uuid);
        part && nvml->computeProcesses(part, &processes, nullptr) == kInsufficientSize && processes > 1)
        findings.push_back(warning("gpu-busy"_id, "Another process had the GPU open while it was timed."));
    return findings;
}

}  // namespace kernellab
