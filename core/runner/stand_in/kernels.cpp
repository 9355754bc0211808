#include "core/base/text/demangle.h"
#include "core/runner/stand_in/work.h"

namespace kernellab::hosted {
namespace {

struct CallConfiguration {
    dim3 grid, block;
    std::size_t sharedBytes = 0;
    cudaStream_t stream = nullptr;
};

/// A launch's arguments may launch too.
std::vector<CallConfiguration>& openConfigurations() {
    thread_local std::vector<CallConfiguration> open;
    return open;
}

cudaError_t launchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                         std::size_t sharedBytes, cudaStream_t stream, bool isCooperative) {
    return call([&](Runtime& runtime) {
        const cudaError_t result =
            submit(runtime, stream,
                   kernelWork(runtime, function, grid, block, arguments, sharedBytes, isCooperative));
        const Runtime::Kernel* kernel = result == cudaSuccess ? nullptr : runtime.findKernel(function);
        return told(kernel ? "The launch of " + shortName(kernel->symbol) : "A launch", result);
    });
}

template <class Use>
cudaError_t withKernel(const void* function, const Use& use) {
    return call([&](Runtime& runtime) {
        Runtime::Kernel* kernel = runtime.findKernel(function);
        return kernel ? use(*kernel) : cudaErrorInvalidDeviceFunction;
    });
}

}  // namespace

Work kernelWork(Runtime& runtime, const void* function, dim3 grid, dim3 block, void** arguments,
                std::size_t sharedBytes, bool isCooperative) {
    Runtime::Kernel* kernel = runtime.findKernel(function);
    if (!kernel)
        return {.problem = cudaErrorInvalidDeviceFunction};
    Launch launch = LabLink::get().describeLaunch(kernel->symbol, {grid.x, grid.y, grid.z},
                                                  {block.x, block.y, block.z}, sharedBytes, arguments);
    launch.isCooperative = isCooperative;
    return {.type = cudaGraphNodeTypeKernel,
            .run =
                [kernel, launch](Runtime& later) {
                    later.run(*kernel, launch);
                    return cudaSuccess;
                },
            .problem = Runtime::check(*kernel, launch)};
}

}  // namespace kernellab::hosted

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)
using namespace kernellab;
using namespace kernellab::hosted;

// What nvcc's generated code calls.
extern "C" {

void kernellabRegisterUnit(void (*registerAll)(void**)) {
    static void* module = nullptr;
    registerAll(&module);
}

void __cudaRegisterFunction(void** /*module*/, const char* function, char* /*onDevice*/, const char* symbol) {
    Runtime::get().kernels[function] = {.symbol = symbol};
}

void __cudaRegisterVar(void** /*module*/, char* onHost, char* /*onDevice*/, const char* symbol,
                       int /*isExtern*/, size_t size) {
    Runtime::get().variables[onHost] = {.symbol = symbol, .size = size};
}

void __cudaRegisterManagedVar(void** /*module*/, void** pointer, char* /*onDevice*/, const char* symbol,
                              int /*isExtern*/, size_t size) {
    Runtime::get().variables[pointer] = {.symbol = symbol, .size = size, .managedPointer = pointer};
}

char __cudaInitModule(void** /*module*/) {
    const std::lock_guard lock(LabLink::get().mutex);
    Runtime::get().machine();
    return 1;
}

void __cudaUnregisterFatBinary(void** /*module*/) {}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
    openConfigurations().push_back({grid, block, sharedBytes, stream});
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, cudaStream_t* stream) {
    if (openConfigurations().empty())
        return lastError() = cudaErrorMissingConfiguration;
    const CallConfiguration last = openConfigurations().back();
    openConfigurations().pop_back();
    std::tie(*grid, *block, *sharedBytes, *stream) =
        std::tie(last.grid, last.block, last.sharedBytes, last.stream);
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* function) {
    return give(kernel, static_cast<cudaKernel_t>(const_cast<void*>(function)));
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                               size_t sharedBytes, cudaStream_t stream) {
    return launchKernel(kernel, grid, block, arguments, sharedBytes, stream, false);
}
}

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* function) {
    return __cudaGetKernel(kernel, function);
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t sharedBytes, cudaStream_t stream) {
    return launchKernel(function, grid, block, arguments, sharedBytes, stream, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        size_t sharedBytes, cudaStream_t stream) {
    return launchKernel(function, grid, block, arguments, sharedBytes, stream, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments) {
    bool isCooperative = false;
    for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs))
        isCooperative |= attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative != 0;
    return launchKernel(function, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes,
                        config->stream, isCooperative);
}

/// PTX does not tell the registers or constant memory, which are 0.
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
    return withKernel(function, [&](const Runtime::Kernel& kernel) {
        cudaFuncAttributes known{};
        known.sharedSizeBytes = kernel.routine->staticSharedBytes;
        known.localSizeBytes = kernel.routine->frameBytes;
        known.maxThreadsPerBlock = static_cast<int>(kernel.routine->maxThreads);
        known.ptxVersion = known.binaryVersion = LabLink::get().setup.builtForSm;
        known.maxDynamicSharedSizeBytes = kernel.dynamicSharedLimit();
        known.preferredShmemCarveout = -1;
        return give(attributes, known);
    });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
    return withKernel(function, [&](Runtime::Kernel& kernel) {
        if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
            return cudaSuccess;
        if (value < 0 || value + kernel.routine->staticSharedBytes > cpu::kMaxSharedBytes)
            return cudaErrorInvalidValue;
        kernel.mostDynamicShared = value;
        return cudaSuccess;
    });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t sharedBytes) {
    return withKernel(function, [&](const Runtime::Kernel& kernel) {
        return threads > 0 ? give(blocks, cpu::occupancyOf(*kernel.routine, threads, sharedBytes))
                           : cudaErrorInvalidValue;
    });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function,
                                                                   int threads, size_t sharedBytes,
                                                                   unsigned /*flags*/) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, sharedBytes);
}

cudaError_t cudaFuncSetCacheConfig(const void* /*function*/, cudaFuncCache /*config*/) {
    return accept();
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)
