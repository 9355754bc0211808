#include "core/runner/cuda/cuda_device.h"

#include "core/base/os/descriptor.h"
#include "core/base/text/strings.h"
#include "core/runner/cuda/cuda_stream.h"
#include "core/runner/cuda/driver_errors.h"

#include <fmt/core.h>

#include <bit>
#include <set>

namespace kernellab {
namespace {

class CudaDevice final : public Device {
public:
    CudaDevice(const Driver& driver, int index) : cu_(driver) { cu_.DeviceGet(&device_, index); }
    ~CudaDevice() override { closeContext(); }

    Status load(const ModuleImage& module, const Limits& limits) override {
        // The heap and the printf buffer cannot be resized once a kernel has run.
        if (!context_ || limits != limits_ || loaded_.usesHeap)
            KL_CHECK(openContext(limits));
        if (module.cubin == loaded_.cubin && !module.hasVariables && !loaded_.hasVariables)
            return {};
        if (module_)
            retired_.push_back(std::exchange(module_, nullptr));
        loaded_ = {};
        if (!module.cubin.empty())
            KL_CHECK(loadModule(module.cubin));
        loaded_ = module;
        return {};
    }

    Result<KernelHandle> findKernel(const Launch& launch) override {
        CUfunction function = nullptr;
        KL_CHECK(check(cu_.ModuleGetFunction(&function, module_, launch.kernel.c_str())));
        const auto sharedBytes = static_cast<int>(launch.sharedBytes);
        if (sharedBytes > attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) &&
            cu_.FuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, sharedBytes) !=
                CUDA_SUCCESS)
            return fail("too-many-resources"_id,
                        fmt::format("This GPU cannot give a block {} of dynamic shared memory.",
                                    describeBytes(launch.sharedBytes)));
        if (const int most = attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
            volume(launch.block) > static_cast<unsigned>(most))
            return fail(
                "too-many-resources"_id,
                fmt::format("The kernel's registers or __launch_bounds__ allow {} threads a block, not {}.",
                            most, volume(launch.block)));
        return function;
    }

    Result<DeviceAddress> findVariable(const std::string& symbol) override {
        CUdeviceptr address = 0;
        KL_CHECK(check(cu_.ModuleGetGlobal(&address, nullptr, module_, symbol.c_str())));
        return address;
    }

    Result<std::uint64_t> maxResidentBlocks(const BoundLaunch& bound) override {
        int each = 0;
        int multiprocessors = 0;
        KL_CHECK(check(cu_.OccupancyMaxActiveBlocksPerMultiprocessor(
            &each, static_cast<CUfunction>(bound.kernel), static_cast<int>(volume(bound.launch->block)),
            bound.launch->sharedBytes)));
        KL_CHECK(check(
            cu_.DeviceGetAttribute(&multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device_)));
        const int most = bound.launch->mostBlocksPerSm;
        return (most > 0 ? std::min(each, most) : each) * multiprocessors;
    }

    Result<DeviceAddress> allocate(const BufferSpec& buffer) override {
        if (buffer.isOnHost) {
            void* pinned = nullptr;
            KL_CHECK(check(cu_.MemHostAlloc(&pinned, buffer.bytes(), CU_MEMHOSTALLOC_DEVICEMAP)));
            return *onHost_.insert(std::bit_cast<DeviceAddress>(pinned)).first;
        }
        CUdeviceptr address = 0;
        KL_CHECK(check(cu_.MemAlloc(&address, std::max<std::uint64_t>(buffer.bytes(), 1))));
        return address;
    }

    void free(DeviceAddress address) override {
        if (onHost_.erase(address) > 0)
            cu_.MemFreeHost(std::bit_cast<void*>(address));
        else
            cu_.MemFree(address);
    }

    std::uint64_t freeBytes() override {
        std::size_t free = 0;
        std::size_t total = 0;
        cu_.MemGetInfo(&free, &total);
        return free;
    }

    Result<std::unique_ptr<Stream>> createStream() override {
        return openCudaStream(cu_, device_, context_, idleStreams_,
                              [this](CUresult result) { return check(result); });
    }

    std::string takePrinted() override { return standardOutput_.take(); }
    void tidyUp() override {
        for (CUmodule module : std::exchange(retired_, {}))
            cu_.ModuleUnload(module);
    }

    bool isBeyondUse() const override { return beyondUse_; }

private:
    Status check(CUresult result) {
        if (result == CUDA_SUCCESS)
            return {};
        // A fault is sticky: every later call repeats it.
        beyondUse_ = !context_ || cu_.CtxSynchronize() != CUDA_SUCCESS;
        return fail(driverFinding(result, cu_.describe(result), standardError_.take()));
    }

    Status loadModule(const Bytes& cubin) {
        const CUresult result = cu_.ModuleLoadData(&module_, cubin.data());
        // Earlier drivers have no error of its own for MPS.
        const bool launches =
            contains(asText(cubin), "cnpv2LaunchDevice") || contains(asText(cubin), "cnpLaunchDevice");
        if (result == CUDA_ERROR_NOT_SUPPORTED && launches)
            return fail("cdp-not-supported"_id, fmt::format("The driver refuses a module that launches from "
                                                            "the device, most likely because MPS is on: {}.",
                                                            cu_.describe(result)));
        return check(result);
    }

    int attribute(CUfunction function, CUfunction_attribute which) const {
        int value = 0;
        cu_.FuncGetAttribute(&value, which, function);
        return value;
    }

    Status openContext(const Limits& limits) {
        closeContext();
        KL_CHECK(check(cu_.DevicePrimaryCtxRetain(&context_, device_)));
        KL_CHECK(check(cu_.CtxSetCurrent(context_)));
        const std::tuple<CUlimit, std::uint64_t, const char*> wanted[] = {
            {CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT, limits.pendingLaunches, "pending_launches"},
            {CU_LIMIT_STACK_SIZE, limits.stackBytes, "stack_bytes"},
            {CU_LIMIT_MALLOC_HEAP_SIZE, limits.heapBytes, "heap_bytes"},
            {CU_LIMIT_PRINTF_FIFO_SIZE, limits.printfBytes, "printf_bytes"}};
        for (const auto& [limit, value, key] : wanted) {
            const CUresult result = value == 0 ? CUDA_SUCCESS : cu_.CtxSetLimit(limit, value);
            // Where device launches are not allowed, loading the module says so.
            const bool isMoot =
                limit == CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT &&
                (result == CUDA_ERROR_UNSUPPORTED_LIMIT || result == CUDA_ERROR_NOT_SUPPORTED ||
                 result == CUDA_ERROR_CDP_NOT_SUPPORTED);
            if (result != CUDA_SUCCESS && !isMoot) {
                beyondUse_ = true;
                return fail("invalid-experiment"_id,
                            fmt::format("The GPU refuses {} = {}: {}.", key, value, cu_.describe(result)));
            }
        }
        limits_ = limits;
        // Before any module is loaded: on Hopper, a stream made later takes 0.2 µs more for each graph node.
        return addIdleStream(cu_, idleStreams_, [this](CUresult result) { return check(result); });
    }

    /// The streams and the module go with the context.
    void closeContext() {
        if (std::exchange(context_, nullptr))
            cu_.DevicePrimaryCtxRelease(device_);
        module_ = nullptr;
        idleStreams_.clear();
        retired_.clear();
        loaded_ = {};
    }

    const Driver& cu_;
    StreamCapture standardOutput_{1};
    StreamCapture standardError_{2};
    CUdevice device_ = 0;
    CUcontext context_ = nullptr;
    IdleStreams idleStreams_;
    CUmodule module_ = nullptr;
    std::vector<CUmodule> retired_;
    std::set<DeviceAddress> onHost_;
    ModuleImage loaded_;
    Limits limits_;
    bool beyondUse_ = false;
};

}  // namespace

Result<std::unique_ptr<Device>> openCudaDevice(int index) {
    KL_CHECK(describeGpus());
    return std::make_unique<CudaDevice>(*cudaDriver(), index);
}

}  // namespace kernellab
