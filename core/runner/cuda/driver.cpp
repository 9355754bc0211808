#include "core/runner/cuda/driver.h"

#include "core/base/os/files.h"
#include "core/base/os/shared_library.h"
#include "core/base/text/strings.h"

#include <fmt/core.h>

namespace kernellab {
namespace {

constexpr int kNeededDriverVersion = 12000;

/// Asked for a later version than its own, a driver gives an earlier function of that name, with other
/// parameters.
template <class... Parameters>
bool bindFunction(CUresult (*&function)(Parameters...), const char* name, int since, int version,
                  PFN_cuGetProcAddress_v12000 getAddress) {
    void* address = nullptr;
    if (since > version ||
        getAddress(name, &address, since, CU_GET_PROC_ADDRESS_DEFAULT, nullptr) != CUDA_SUCCESS || !address) {
        function = [](Parameters...) { return CUDA_ERROR_NOT_SUPPORTED; };
        return false;
    }
    function = reinterpret_cast<CUresult (*)(Parameters...)>(address);
    return true;
}

Result<Driver> loadDriver() {
    KL_ASSIGN(Driver driver, bindDriver("libcuda.so.1"));
    if (const CUresult result = driver.Init(0); result != CUDA_SUCCESS)
        return fail("no-driver"_id,
                    fmt::format("The NVIDIA driver finds no usable GPU: {}.", driver.describe(result)));
    return driver;
}

std::string driverRelease(const Driver& driver) {
    const std::string cuda = fmt::format("CUDA {}.{}", driver.version / 1000, driver.version % 1000 / 10);
    const std::string banner = readFile("/proc/driver/nvidia/version", 1 << 16).value_or("");
    for (const std::string_view word : split(banner, ' '))
        if (!word.empty() && isDigit(word[0]) && contains(word, "."))
            return fmt::format("{} ({})", word, cuda);
    return cuda;
}

DeviceInfo describeGpu(const Driver& driver, CUdevice device, int index) {
    const auto attribute = [&](CUdevice_attribute which) {
        int value = 0;
        driver.DeviceGetAttribute(&value, which, device);
        return value;
    };
    std::array<char, 256> name{};
    driver.DeviceGetName(name.data(), name.size() - 1, device);
    std::size_t memory = 0;
    driver.DeviceTotalMem(&memory, device);
    return {.kind = DeviceKind::Gpu,
            .name = name.data(),
            .sm = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                  attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
            .memoryBytes = memory,
            .multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
            .driver = driverRelease(driver),
            .driverVersion = driver.version,
            .index = index,
            .hasWhileNodes = !driver.lacked.contains("GraphAddNode") &&
                             !driver.lacked.contains("GraphConditionalHandleCreate") &&
                             !driver.lacked.contains("StreamBeginCaptureToGraph"),
            .hasCooperativeLaunch = attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) != 0,
            .hasWatchdog = attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0};
}

}  // namespace

std::string Driver::describe(CUresult result) const {
    const char* name = nullptr;
    const char* text = nullptr;
    if (GetErrorName(result, &name) != CUDA_SUCCESS || GetErrorString(result, &text) != CUDA_SUCCESS)
        return fmt::format("error {}", static_cast<int>(result));
    return fmt::format("{} ({})", name, text);
}

const Result<Driver>& cudaDriver() {
    static const Result<Driver> driver = loadDriver();
    return driver;
}

Result<Driver> bindDriver(const std::string& libraryPath) {
    const auto library = SharedLibrary::open(libraryPath);
    if (!library)
        return fail("no-driver"_id, "No NVIDIA driver is installed: libcuda.so.1 was not found.");
    Driver driver;
    PFN_cuGetProcAddress_v12000 getAddress = nullptr;
    if (library->bind(driver.DriverGetVersion, "cuDriverGetVersion") &&
        driver.DriverGetVersion(&driver.version) == CUDA_ERROR_STUB_LIBRARY)
        return fail("no-driver"_id, "The libcuda.so.1 that was found is the toolkit's stub, not a driver.");
    if (driver.version < kNeededDriverVersion || !library->bind(getAddress, "cuGetProcAddress_v2"))
        return fail("no-driver"_id,
                    fmt::format("The NVIDIA driver supports CUDA {}.{}, and the lab needs 12.0 (driver 525).",
                                driver.version / 1000, driver.version % 1000 / 10));
#define KL_BIND(name, since)                                                                                 \
    if (!bindFunction(driver.name, "cu" #name, since, driver.version, getAddress))                           \
        driver.lacked.insert(#name);
    KL_DRIVER_FUNCTIONS(KL_BIND)
    if (!driver.lacked.empty())
        return fail("no-driver"_id, fmt::format("The NVIDIA driver lacks cu{}.", *driver.lacked.begin()));
    KL_OPTIONAL_DRIVER_FUNCTIONS(KL_BIND)
#undef KL_BIND
    return driver;
}

Result<std::vector<DeviceInfo>> describeGpus() {
    KL_ASSIGN(const Driver driver, Result<Driver>(cudaDriver()));
    int count = 1;
    driver.DeviceGetCount(&count);
    std::vector<DeviceInfo> gpus;
    for (int index = 0; index < std::max(count, 1); ++index) {
        CUdevice device = 0;
        if (const CUresult result = driver.DeviceGet(&device, index); result != CUDA_SUCCESS)
            return fail("no-driver"_id,
                        fmt::format("The NVIDIA driver finds no GPU: {}.", driver.describe(result)));
        gpus.push_back(describeGpu(driver, device, index));
    }
    return gpus;
}

}  // namespace kernellab
