#include "core/runner/cuda/cuda_stream.h"

#include "core/runner/cuda/cuda_graph.h"
#include "core/runner/cuda/gpu_health.h"

#include <bit>

namespace kernellab {

namespace {

class CudaStream final : public Stream, public Timer {
public:
    CudaStream(const Driver& cu, CUdevice device, CUcontext context, IdleStreams& idle,
               std::function<Status(CUresult)> check)
        : cu_(cu), device_(device), context_(context), idle_(idle), check_(std::move(check)) {}

    ~CudaStream() override {
        for (CUevent event : {start_, end_})
            if (event)
                cu_.EventDestroy(event);
        if (stream_)
            idle_.push_back(stream_);
    }

    Status open() {
        if (idle_.empty())
            KL_CHECK(addIdleStream(cu_, idle_, check_));
        stream_ = idle_.back();
        idle_.pop_back();
        KL_CHECK(check_(cu_.EventCreate(&start_, CU_EVENT_DEFAULT)));
        return check_(cu_.EventCreate(&end_, CU_EVENT_DEFAULT));
    }

    Status zero(DeviceAddress to, std::uint64_t bytes) override {
        return check_(cu_.MemsetD8Async(to, 0, bytes, stream_));
    }

    Status write(DeviceAddress to, ByteView bytes) override {
        return check_(cu_.MemcpyHtoDAsync(to, bytes.data(), bytes.size(), stream_));
    }

    Status read(DeviceAddress from, std::span<std::uint8_t> bytes) override {
        return finish(cu_.MemcpyDtoHAsync(bytes.data(), from, bytes.size(), stream_));
    }

    Status copy(DeviceAddress to, DeviceAddress from, std::uint64_t bytes) override {
        return finish(cu_.MemcpyDtoDAsync(to, from, bytes, stream_));
    }

    Status launch(BoundLaunch& bound) override {
        const Launch& launch = *bound.launch;
        if (launch.startsEarly)
            return launchProgrammatically(bound);
        if (launch.isCooperative)
            return check_(cu_.LaunchCooperativeKernel(static_cast<CUfunction>(bound.kernel), bound.grid[0],
                                                      bound.grid[1], bound.grid[2], launch.block[0],
                                                      launch.block[1], launch.block[2], launch.sharedBytes,
                                                      stream_, bound.arguments.data()));
        return check_(cu_.LaunchKernel(static_cast<CUfunction>(bound.kernel), bound.grid[0], bound.grid[1],
                                       bound.grid[2], launch.block[0], launch.block[1], launch.block[2],
                                       launch.sharedBytes, stream_, bound.arguments.data(), nullptr));
    }

    Result<std::unique_ptr<Graph>> buildGraph(const GraphRecipe& recipe) override {
        return captureGraph(cu_, context_, stream_, recipe, check_);
    }

    Status synchronize() override { return check_(cu_.StreamSynchronize(stream_)); }

    Result<ByteView> await(DeviceAddress onHost, std::uint64_t bytes) override {
        KL_CHECK(synchronize());
        // With unified addressing, pinned memory has one address for host and device.
        return ByteView(std::bit_cast<const std::uint8_t*>(onHost), bytes);
    }

    Timer* timer() override { return this; }
    void markStart() override { cu_.EventRecord(start_, stream_); }
    void markEnd() override { cu_.EventRecord(end_, stream_); }

    std::optional<double> usBetweenMarks() override {
        float ms = 0;
        if (cu_.EventSynchronize(end_) != CUDA_SUCCESS ||
            cu_.EventElapsedTime(&ms, start_, end_) != CUDA_SUCCESS)
            return std::nullopt;
        return ms * 1e3;
    }

    Findings disturbances() override {
        std::array<char, 32> busId{};
        cu_.DeviceGetPCIBusId(busId.data(), busId.size() - 1, device_);
        CUuuid uuid{};
        cu_.DeviceGetUuid(&uuid, device_);
        return gpuDisturbances(busId.data(), std::to_array(uuid.bytes));
    }

private:
    Status launchProgrammatically(BoundLaunch& bound) {
        CUlaunchAttribute early{};
        early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
        early.value.programmaticStreamSerializationAllowed = 1;
        const Dim3& block = bound.launch->block;
        const CUlaunchConfig config{.gridDimX = bound.grid[0],
                                    .gridDimY = bound.grid[1],
                                    .gridDimZ = bound.grid[2],
                                    .blockDimX = block[0],
                                    .blockDimY = block[1],
                                    .blockDimZ = block[2],
                                    .sharedMemBytes = bound.launch->sharedBytes,
                                    .hStream = stream_,
                                    .attrs = &early,
                                    .numAttrs = 1};
        return check_(cu_.LaunchKernelEx(&config, static_cast<CUfunction>(bound.kernel),
                                         bound.arguments.data(), nullptr));
    }

    Status finish(CUresult result) {
        KL_CHECK(check_(result));
        return synchronize();
    }

    const Driver& cu_;
    CUdevice device_;
    CUcontext context_;
    IdleStreams& idle_;
    std::function<Status(CUresult)> check_;
    CUstream stream_ = nullptr;
    CUevent start_ = nullptr;
    CUevent end_ = nullptr;
};

}  // namespace

Status addIdleStream(const Driver& cu, IdleStreams& idle, const std::function<Status(CUresult)>& check) {
    CUstream stream = nullptr;
    KL_CHECK(check(cu.StreamCreate(&stream, CU_STREAM_NON_BLOCKING)));
    idle.push_back(stream);
    return {};
}

Result<std::unique_ptr<Stream>> openCudaStream(const Driver& cu, CUdevice device, CUcontext context,
                                               IdleStreams& idle, std::function<Status(CUresult)> check) {
    auto stream = std::make_unique<CudaStream>(cu, device, context, idle, std::move(check));
    KL_CHECK(stream->open());
    return stream;
}

}  // namespace kernellab
