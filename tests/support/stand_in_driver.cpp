// A libcuda.so.1 that reports any GPU and fails any call. It has memory, and runs no kernel.
//
//   STAND_IN_GPUS=60,90            the GPUs' archs
//   STAND_IN_DRIVER=12020          the version of CUDA that it is for
//   STAND_IN_FAILS=cuName=702      that call gives that error
//   STAND_IN_LACKS=cuName          it has no such function
//   STAND_IN_MPS=811               a module that launches from the device gives that error
//   STAND_IN_WATCHDOG=MS           there is a display, and each launch takes so long

#include <cuda.h>
#include <elf.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace {

std::string setting(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

int numberSetting(const char* name) {
    return std::atoi(setting(name).c_str());
}

std::vector<int> gpus() {
    std::vector<int> sms;
    std::istringstream list(setting("STAND_IN_GPUS"));
    for (std::string sm; std::getline(list, sm, ',');)
        sms.push_back(std::stoi(sm));
    return sms;
}

int currentGpu = 0;

CUresult succeed() {
    return CUDA_SUCCESS;
}

CUresult failAsSet() {
    const std::string failure = setting("STAND_IN_FAILS");
    return static_cast<CUresult>(std::stoi(failure.substr(failure.find('=') + 1)));
}

template <class T, class Value>
CUresult give(T* to, Value value) {
    *to = value;
    return CUDA_SUCCESS;
}

CUresult giveHandle(void** handle) {
    return give(handle, &currentGpu);
}

CUresult giveText(CUresult /*code*/, const char** text) {
    return give(text, "an error of the stand-in");
}

CUresult getAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return give(value, gpus().at(device) / 10);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return give(value, gpus().at(device) % 10);
    case CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH: return give(value, gpus().at(device) >= 60 ? 1 : 0);
    case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT:
        return give(value, setting("STAND_IN_WATCHDOG").empty() ? 0 : 1);
    default: return give(value, 1);
    }
}

/// Refuses what real drivers are known to refuse.
CUresult loadModule(void** module, const char* image) {
    Elf64_Ehdr header;
    std::memcpy(&header, image, sizeof header);
    const std::string_view bytes(image, header.e_shoff);
    const auto names = [bytes](const char* symbol) { return bytes.find(symbol) != std::string_view::npos; };
    const bool hasNewLayout = header.e_ident[EI_ABIVERSION] >= 8;
    const auto sm = static_cast<int>((hasNewLayout ? header.e_flags >> 8 : header.e_flags) & 0xFF);
    const int own = gpus().at(currentGpu);
    const int driver = numberSetting("STAND_IN_DRIVER");
    if (sm > own || sm / 10 != own / 10)
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    if (names("release 13.") && driver < 13000)
        return CUDA_ERROR_INVALID_IMAGE;
    if (names("cudaGraphSetConditional") && driver < 12030)
        return CUDA_ERROR_NOT_FOUND;
    if (names("cnpv2LaunchDevice") && numberSetting("STAND_IN_MPS") != 0)
        return static_cast<CUresult>(numberSetting("STAND_IN_MPS"));
    return giveHandle(module);
}

CUresult allocate(void** memory, std::size_t bytes) {
    return give(memory, std::calloc(bytes, 1));
}

CUresult release(void* memory) {
    std::free(memory);
    return CUDA_SUCCESS;
}

CUresult copy(void* to, const void* from, std::size_t bytes) {
    std::memmove(to, from, bytes);
    return CUDA_SUCCESS;
}

CUresult fill(void* to, unsigned char byte, std::size_t bytes) {
    std::memset(to, byte, bytes);
    return CUDA_SUCCESS;
}

CUresult launch() {
    std::this_thread::sleep_for(std::chrono::milliseconds(numberSetting("STAND_IN_WATCHDOG")));
    return CUDA_SUCCESS;
}

CUresult addNode(void** node, CUgraph /*graph*/, const void* /*after*/, const void* /*edges*/,
                 std::size_t /*count*/, CUgraphNodeParams* given) {
    static CUgraph body = nullptr;
    given->conditional.phGraph_out = &body;
    return giveHandle(node);
}

template <class Function>
void* addressOf(Function function) {
    return reinterpret_cast<void*>(+function);
}

/// A function that is not here succeeds, and does nothing.
const std::map<std::string, void*>& functions() {
    constexpr std::size_t kMemoryBytes = std::size_t{1} << 32;
    static const std::map<std::string, void*> all{
        {"cuDriverGetVersion", addressOf(cuDriverGetVersion)},
        {"cuGetErrorName", addressOf(giveText)},
        {"cuGetErrorString", addressOf(giveText)},
        {"cuDeviceGetCount",
         addressOf([](int* count) { return give(count, static_cast<int>(gpus().size())); })},
        {"cuDeviceGet", addressOf([](int* device, int index) { return give(device, index); })},
        {"cuDeviceGetName", addressOf([](char* name) { return copy(name, "Stand-in", sizeof "Stand-in"); })},
        {"cuDeviceGetAttribute", addressOf(getAttribute)},
        {"cuDeviceTotalMem", addressOf([](std::size_t* bytes) { return give(bytes, kMemoryBytes); })},
        {"cuMemGetInfo", addressOf([](std::size_t* bytes) { return give(bytes, kMemoryBytes); })},
        {"cuDevicePrimaryCtxRetain", addressOf([](void** context, int device) {
             currentGpu = device;
             return giveHandle(context);
         })},
        {"cuStreamCreate", addressOf(giveHandle)},
        {"cuModuleLoadData", addressOf(loadModule)},
        {"cuModuleGetGlobal",
         addressOf([](void** memory) { return allocate(memory, std::size_t{1} << 27); })},
        {"cuFuncGetAttribute", addressOf([](int* value) { return give(value, 1024); })},
        {"cuOccupancyMaxActiveBlocksPerMultiprocessor",
         addressOf([](int* blocks) { return give(blocks, 1); })},
        {"cuMemAlloc", addressOf(allocate)},
        {"cuMemHostAlloc", addressOf(allocate)},
        {"cuMemFree", addressOf(release)},
        {"cuMemFreeHost", addressOf(release)},
        {"cuMemsetD8Async", addressOf(fill)},
        {"cuMemcpyHtoDAsync", addressOf(copy)},
        {"cuMemcpyDtoHAsync", addressOf(copy)},
        {"cuMemcpyDtoDAsync", addressOf(copy)},
        {"cuLaunchKernel", addressOf(launch)},
        {"cuGraphAddNode", addressOf(addNode)}};
    return all;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuDriverGetVersion(int* version) {
    return give(version, numberSetting("STAND_IN_DRIVER"));
}

CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t /*flags*/,
                          CUdriverProcAddressQueryResult* /*status*/) {
    // A real one would give an earlier function of that name.
    if (version > numberSetting("STAND_IN_DRIVER"))
        return give(function, addressOf(std::abort));
    if (setting("STAND_IN_LACKS") == name)
        return give(function, nullptr);
    if (setting("STAND_IN_FAILS").starts_with(name + std::string("=")))
        return give(function, addressOf(failAsSet));
    return give(function, functions().contains(name) ? functions().at(name) : addressOf(succeed));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
