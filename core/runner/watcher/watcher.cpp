#include "core/runner/watcher/watcher.h"

#include "core/base/os/system.h"
#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/runner/cuda/driver_errors.h"
#include "core/runner/protocol/device_records.h"

#include <fmt/core.h>
#include <utility>

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
void** __cudaRegisterFatBinary(void* wrapper);
void __cudaRegisterFatBinaryEnd(void** module);
void __cudaRegisterVar(void** module, char* onHost, char* onDevice, const char* symbol, int isExtern,
                       size_t size, int isConstant, int isGlobal);
void __cudaRegisterFunction(void** module, const char* function, char* onDevice, const char* symbol,
                            int threadLimit, uint3* thread, uint3* block, dim3* blockSize, dim3* gridSize,
                            int* warpSize);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace kernellab::hosted {
namespace {

constexpr std::uint32_t kUnreadRecord = kRecordCount - 1;

// The runtime knows a variable or a kernel by an address on the host.
char failuresOnHost, recordsOnHost, endsOnHost, timerOnHost;

/// As nvcc wraps a fatbin. The runtime takes a plain cubin in it too.
struct FatbinWrapper {
    int magic = 0x466243b1;
    int version = 1;
    const void* data = nullptr;
    const void* unused = nullptr;
};

void registerOwnVariable(void** module, char& onHost, const char* symbol, std::size_t size) {
    KL_NVIDIAS(__cudaRegisterVar)(module, &onHost, const_cast<char*>(symbol), symbol, 0, size, 0, 0);
}

/// The driver reads this when the program first uses it. A list that is there already gave the GPUs their
/// indices.
void showOnlyGpu(int index) {
    const std::string visible = environmentVariable("CUDA_VISIBLE_DEVICES");
    const std::vector<std::string_view> names = split(visible, ',');
    const std::string name =
        !visible.empty() && index < std::ssize(names) ? std::string(names[index]) : std::to_string(index);
    setenv("CUDA_VISIBLE_DEVICES", name.c_str(), 1);
}

bool readFromGpu(std::uint64_t address, Bytes& into) {
    const auto* from = reinterpret_cast<const void*>(address);  // NOLINT(performance-no-int-to-ptr)
    return KL_NVIDIAS(cudaDeviceSynchronize)() == cudaSuccess &&
           KL_NVIDIAS(cudaMemcpy)(into.data(), from, into.size(), cudaMemcpyDefault) == cudaSuccess;
}

}  // namespace

Watcher& Watcher::get() {
    static auto* const kWatcher = new Watcher();
    return *kWatcher;
}

void Watcher::addUnit(void (*registerAll)(void**)) {
    const HostSetup& setup = LabLink::get().setup;
    units_.push_back(registerAll);
    if (std::ssize(units_) < setup.units)
        return;
    if (setup.gpu >= 0)
        showOnlyGpu(setup.gpu);
    static FatbinWrapper wrapper{.data = setup.module.cubin.data()};
    void** module = __cudaRegisterFatBinary(&wrapper);
    for (const auto registerUnit : units_)
        registerUnit(module);
    if (setup.failureBytes > 0)
        registerOwnVariable(module, failuresOnHost, kFailuresVariable, setup.failureBytes);
    if (setup.module.logsGrids) {
        registerOwnVariable(module, recordsOnHost, kRecordsVariable, kRecordCount * sizeof(DeviceRecord));
        registerOwnVariable(module, endsOnHost, kEndsVariable,
                            kEndArrays * kRecordCount * sizeof(std::uint64_t));
        KL_NVIDIAS(__cudaRegisterFunction)
        (module, &timerOnHost, const_cast<char*>(kTimerKernel), kTimerKernel, -1, nullptr, nullptr, nullptr,
         nullptr, nullptr);
    }
    __cudaRegisterFatBinaryEnd(module);
}

/// After a first call of the runtime, so that collect() comes before the runtime's own work at the exit.
void Watcher::prepare() {
    if (std::exchange(isInUse_, true))
        return;
    std::atexit([] { get().collect(); });
    for (const auto& [onHost, variable] : variables)
        if (void* address = nullptr;
            LabLink::get().setup.records && cudaGetSymbolAddress(&address, onHost) == cudaSuccess)
            LabLink::get().allocations.add(address, variable.second, true, variable.first);
}

void Watcher::suspectHostPointers(const Launch& launch) {
    LabLink& lab = LabLink::get();
    for (const HostKernel::Slot& slot : lab.setup.kernels.at(launch.kernel).parameters) {
        const auto address = slot.isPointer ? loadAs<std::uint64_t>(&launch.parameters[slot.offset]) : 0;
        if (address != 0 && !hostPointer_ && !lab.allocations.find(address) && isReadable(address))
            hostPointer_ = error(
                "host-pointer-in-kernel"_id,
                fmt::format(
                    "{} was given a pointer into the host's own memory, which is most likely why it faulted.",
                    shortName(launch.kernel)),
                hostPlace());
    }
}

cudaError_t Watcher::startNumbered(const std::string& kernel, void** arguments, std::uint32_t record,
                                   const Start& start) const {
    const HostSetup& setup = LabLink::get().setup;
    if (!setup.module.logsGrids)
        return start(arguments);
    std::vector<void*> longer(arguments, arguments + setup.kernels.at(kernel).parameters.size());
    longer.push_back(&record);
    return start(longer.data());
}

cudaError_t Watcher::putInGraph(const void* function, void** arguments, const Start& start) {
    LabLink& lab = LabLink::get();
    const std::lock_guard lock(lab.mutex);
    const auto kernel = kernels.find(function);
    if (kernel == kernels.end() || !lab.setup.kernels.contains(kernel->second))
        return start(arguments);
    lab.recorder.end("a GPU does not show the launches of a graph, as the CPU simulator does", hostPlace());
    if (static bool isTold = false; lab.setup.module.logsGrids && !std::exchange(isTold, true))
        lab.send({.findings = {warning(
                      "cannot-trace"_id,
                      "On a GPU, the trace leaves out what graphs launch. The CPU simulator shows it.",
                      hostPlace())}});
    const cudaError_t result = startNumbered(kernel->second, arguments, kUnreadRecord, start);
    prepare();
    return result;
}

cudaError_t Watcher::launch(const void* function, dim3 grid, dim3 block, void** arguments,
                            std::size_t sharedBytes, cudaStream_t stream, const Start& start) {
    LabLink& lab = LabLink::get();
    const std::lock_guard lock(lab.mutex);
    const auto kernel = kernels.find(function);
    if (kernel == kernels.end() || !lab.setup.kernels.contains(kernel->second))
        return start(arguments);
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (!isInUse_ || lab.setup.module.logsGrids || lab.setup.records)
        cudaStreamIsCapturing(stream, &capture);
    if (capture != cudaStreamCaptureStatusNone)
        return putInGraph(function, arguments, start);
    prepare();

    const Launch launch = lab.describeLaunch(kernel->second, {grid.x, grid.y, grid.z},
                                             {block.x, block.y, block.z}, sharedBytes, arguments);
    suspectHostPointers(launch);
    const bool fits = hostLog_.grids.size() < lab.setup.hostRecords;
    cudaError_t result = cudaSuccess;
    lab.recorder.around(launch, readFromGpu, [&] {
        result =
            startNumbered(launch.kernel, arguments, fits ? hostLog_.grids.size() + 1 : kUnreadRecord, start);
        return result == cudaSuccess;
    });
    if (result != cudaSuccess && !tellFault(result))
        lab.tellFailedCall("The launch of " + shortName(launch.kernel), cudaGetErrorName(result));
    if (result == cudaSuccess && fits)
        hostLog_.grids.push_back({.kernel = launch.kernel,
                                  .grid = launch.grid,
                                  .block = launch.block,
                                  .sharedBytes = launch.sharedBytes,
                                  .where = launch.where});
    else if (result == cudaSuccess)
        ++hostLog_.dropped;
    return result;
}

/// False for an error that leaves the GPU usable.
bool Watcher::tellFault(cudaError_t result) {
    if (result != cudaErrorIllegalAddress && result != cudaErrorLaunchTimeout && result != cudaErrorAssert &&
        result != cudaErrorCdpNotSupported &&
        (result < cudaErrorHardwareStackError || result > cudaErrorLaunchFailure))
        return false;
    if (!std::exchange(hasToldFault_, true))
        LabLink::get().send({.findings = {result == cudaErrorIllegalAddress && hostPointer_
                                              ? *hostPointer_
                                              : driverFinding(result, cudaGetErrorName(result), {})}});
    return true;
}

void Watcher::sendFailureCounts() {
    LabLink& lab = LabLink::get();
    HostNews news{.failureCounts = Bytes(lab.setup.failureBytes)};
    const Bytes zeros = news.failureCounts;
    if (zeros.empty() ||
        cudaMemcpyFromSymbol(news.failureCounts.data(), &failuresOnHost, zeros.size()) != cudaSuccess ||
        news.failureCounts == zeros)
        return;
    cudaMemcpyToSymbol(&failuresOnHost, zeros.data(), zeros.size());
    cudaDeviceGetLimit(&news.pendingLimit, cudaLimitDevRuntimePendingLaunchCount);
    lab.send(news);
}

cudaError_t Watcher::afterWait(cudaError_t result) {
    // Now and then, so that a crash or a time-out does not take the counts along.
    constexpr double kSecondsBetweenCounts = 0.25;
    const std::lock_guard lock(LabLink::get().mutex);
    if (!tellFault(result) && result == cudaSuccess && isInUse_ &&
        sinceCounts_.seconds() > kSecondsBetweenCounts) {
        sendFailureCounts();
        sinceCounts_ = {};
    }
    return result;
}

GpuRecords Watcher::readRecords() {
    GpuRecords read{.hostLog = std::exchange(hostLog_, {})};
    KL_NVIDIAS(cudaLaunchKernel)(&timerOnHost, 1, 1, nullptr, 0, nullptr);
    void* ends = nullptr;
    cudaGetSymbolAddress(&ends, &endsOnHost);
    const auto readStretch = [&](std::uint64_t first, std::uint64_t count) {
        constexpr std::size_t kEndBytes = sizeof(std::uint64_t);
        Bytes& records = read.records[first] = Bytes(count * sizeof(DeviceRecord));
        Bytes& times = read.ends[first] = Bytes(kEndArrays * count * kEndBytes);
        if (count == 0)
            return;
        cudaMemcpyFromSymbol(records.data(), &recordsOnHost, records.size(), first * sizeof(DeviceRecord));
        cudaMemcpy2D(times.data(), count * kEndBytes, static_cast<char*>(ends) + first * kEndBytes,
                     kRecordCount * kEndBytes, count * kEndBytes, kEndArrays, cudaMemcpyDeviceToHost);
    };
    readStretch(0, read.hostLog.grids.size() + 1);
    const std::uint64_t first = LabLink::get().setup.hostRecords + 1;
    readStretch(first, std::min<std::uint64_t>(loadAs<DeviceRecord>(read.records[0].data()).parent,
                                               kUnreadRecord - first));
    return read;
}

void Watcher::collect() {
    LabLink& lab = LabLink::get();
    const std::lock_guard lock(lab.mutex);
    if (!std::exchange(isInUse_, false))
        return;
    HostNews news;
    if (const cudaError_t result = KL_NVIDIAS(cudaDeviceSynchronize)();
        !tellFault(result) && result == cudaSuccess) {
        sendFailureCounts();
        if (lab.setup.module.logsGrids)
            news.gpuRecords = readRecords();
    }
    if (lab.setup.records)
        news.recording = lab.recorder.recording();
    hostLog_ = {};
    lab.send(news);
}

}  // namespace kernellab::hosted
