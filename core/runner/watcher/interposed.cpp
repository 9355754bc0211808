#include "core/runner/watcher/watcher.h"

namespace kernellab::hosted {
namespace {

cudaError_t noteAllocation(cudaError_t result, void* const* pointer, std::size_t bytes, bool isOnDeviceOnly) {
    const std::lock_guard lock(LabLink::get().mutex);
    if (result == cudaSuccess)
        LabLink::get().allocations.add(*pointer, bytes, isOnDeviceOnly);
    return result;
}

cudaError_t noteRelease(cudaError_t result, const void* pointer) {
    const std::lock_guard lock(LabLink::get().mutex);
    if (result == cudaSuccess)
        LabLink::get().allocations.remove(pointer);
    return result;
}

cudaError_t addNode(cudaGraphNodeParams& given, const std::function<cudaError_t()>& add) {
    if (given.type != cudaGraphNodeTypeKernel)
        return add();
    return Watcher::get().putInGraph(given.kernel.func, given.kernel.kernelParams, [&](void** all) {
        std::swap(given.kernel.kernelParams, all);
        const cudaError_t result = add();
        given.kernel.kernelParams = all;
        return result;
    });
}

template <class Use>
cudaError_t withNodeParams(cudaKernelNodeParams params, const Use& use) {
    return Watcher::get().putInGraph(params.func, params.kernelParams, [&](void** all) {
        params.kernelParams = all;
        return use(&params);
    });
}

}  // namespace
}  // namespace kernellab::hosted

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)
using namespace kernellab;
using namespace kernellab::hosted;

// What nvcc's generated code calls.
extern "C" {

void kernellabRegisterUnit(void (*registerAll)(void**)) {
    Watcher::get().addUnit(registerAll);
}

void __cudaRegisterFunction(void** module, const char* function, char* onDevice, const char* symbol,
                            int threadLimit, uint3* thread, uint3* block, dim3* blockSize, dim3* gridSize,
                            int* warpSize) {
    Watcher::get().kernels[function] = symbol;
    KL_NVIDIAS(__cudaRegisterFunction)
    (module, function, onDevice, symbol, threadLimit, thread, block, blockSize, gridSize, warpSize);
}

void __cudaRegisterVar(void** module, char* onHost, char* onDevice, const char* symbol, int isExtern,
                       size_t size, int isConstant, int isGlobal) {
    Watcher::get().variables[onHost] = {symbol, size};
    KL_NVIDIAS(__cudaRegisterVar)(module, onHost, onDevice, symbol, isExtern, size, isConstant, isGlobal);
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* function) {
    const cudaError_t result = KL_NVIDIAS(__cudaGetKernel)(kernel, function);
    const std::lock_guard lock(LabLink::get().mutex);
    if (auto& kernels = Watcher::get().kernels; result == cudaSuccess && kernels.contains(function))
        kernels[*kernel] = kernels.at(function);
    return result;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t function, dim3 grid, dim3 block, void** arguments,
                               size_t sharedBytes, cudaStream_t stream) {
    return Watcher::get().launch(function, grid, block, arguments, sharedBytes, stream, [&](void** all) {
        return KL_NVIDIAS(__cudaLaunchKernel)(function, grid, block, all, sharedBytes, stream);
    });
}
}

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* function) {
    return __cudaGetKernel(kernel, function);
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t sharedBytes, cudaStream_t stream) {
    return Watcher::get().launch(function, grid, block, arguments, sharedBytes, stream, [&](void** all) {
        return KL_NVIDIAS(cudaLaunchKernel)(function, grid, block, all, sharedBytes, stream);
    });
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        size_t sharedBytes, cudaStream_t stream) {
    return Watcher::get().launch(function, grid, block, arguments, sharedBytes, stream, [&](void** all) {
        return KL_NVIDIAS(cudaLaunchCooperativeKernel)(function, grid, block, all, sharedBytes, stream);
    });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments) {
    return Watcher::get().launch(
        function, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes, config->stream,
        [&](void** all) { return KL_NVIDIAS(cudaLaunchKernelExC)(config, function, all); });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                   size_t count, const cudaKernelNodeParams* given) {
    return withNodeParams(*given, [&](const cudaKernelNodeParams* all) {
        return KL_NVIDIAS(cudaGraphAddKernelNode)(node, graph, after, count, all);
    });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* given) {
    return withNodeParams(*given, [&](const cudaKernelNodeParams* all) {
        return KL_NVIDIAS(cudaGraphKernelNodeSetParams)(node, all);
    });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t ready, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* given) {
    return withNodeParams(*given, [&](const cudaKernelNodeParams* all) {
        return KL_NVIDIAS(cudaGraphExecKernelNodeSetParams)(ready, node, all);
    });
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             const cudaGraphEdgeData* edges, size_t count, cudaGraphNodeParams* given) {
    return addNode(*given,
                   [&] { return KL_NVIDIAS(cudaGraphAddNode)(node, graph, after, edges, count, given); });
}

/// CUDA 12's form.
extern "C" cudaError_t __wrap_cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                               const cudaGraphNode_t* after, size_t count,
                                               cudaGraphNodeParams* given) {
    const auto nvidias = reinterpret_cast<decltype(&__wrap_cudaGraphAddNode)>(
        reinterpret_cast<void*>(KL_NVIDIAS(cudaGraphAddNode)));
    return addNode(*given, [&] { return nvidias(node, graph, after, count, given); });
}

cudaError_t cudaDeviceSynchronize() {
    return Watcher::get().afterWait(KL_NVIDIAS(cudaDeviceSynchronize)());
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    const cudaError_t result = KL_NVIDIAS(cudaMemcpy)(to, from, bytes, kind);
    if (result == cudaErrorInvalidValue)
        LabLink::get().tellFailedCall("A copy", cudaGetErrorName(result));
    return result == cudaSuccess ? result : Watcher::get().afterWait(result);
}

cudaError_t cudaDeviceReset() {
    const std::lock_guard lock(LabLink::get().mutex);
    Watcher::get().collect();
    LabLink::get().allocations.clear();
    return KL_NVIDIAS(cudaDeviceReset)();
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
    return noteAllocation(KL_NVIDIAS(cudaMalloc)(pointer, bytes), pointer, bytes, true);
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
    return noteAllocation(KL_NVIDIAS(cudaMallocAsync)(pointer, bytes, stream), pointer, bytes, true);
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
    return noteAllocation(KL_NVIDIAS(cudaMallocManaged)(pointer, bytes, flags), pointer, bytes, false);
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
    return noteAllocation(KL_NVIDIAS(cudaMallocHost)(pointer, bytes), pointer, bytes, false);
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
    return noteAllocation(KL_NVIDIAS(cudaHostAlloc)(pointer, bytes, flags), pointer, bytes, false);
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
    return noteAllocation(KL_NVIDIAS(cudaHostRegister)(pointer, bytes, flags), &pointer, bytes, false);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
    const cudaError_t result = KL_NVIDIAS(cudaMallocPitch)(pointer, pitch, width, height);
    return result == cudaSuccess ? noteAllocation(result, pointer, *pitch * height, true) : result;
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitched, cudaExtent extent) {
    const cudaError_t result = KL_NVIDIAS(cudaMalloc3D)(pitched, extent);
    return result == cudaSuccess
               ? noteAllocation(result, &pitched->ptr, pitched->pitch * extent.height * extent.depth, true)
               : result;
}

cudaError_t cudaFree(void* pointer) {
    return noteRelease(KL_NVIDIAS(cudaFree)(pointer), pointer);
}

cudaError_t cudaFreeHost(void* pointer) {
    return noteRelease(KL_NVIDIAS(cudaFreeHost)(pointer), pointer);
}

cudaError_t cudaHostUnregister(void* pointer) {
    return noteRelease(KL_NVIDIAS(cudaHostUnregister)(pointer), pointer);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    return noteRelease(KL_NVIDIAS(cudaFreeAsync)(pointer, stream), pointer);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)
