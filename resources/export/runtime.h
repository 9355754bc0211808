// Helpers for the host, on CUDA's runtime API.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "lab_device.h"

namespace lab {

using Stream = cudaStream_t;

inline void check(cudaError_t status) {
    if (status != cudaSuccess)
        throw std::runtime_error(std::string("CUDA reported ") + cudaGetErrorName(status));
}

inline void wait(Stream stream) {
    check(cudaStreamSynchronize(stream));
}
inline void zero(void* to, size_t bytes, Stream stream) {
    check(cudaMemsetAsync(to, 0, bytes, stream));
}
inline void copy(void* to, const void* from, size_t bytes, Stream stream) {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}
inline void* allocate(size_t bytes) {
    void* memory;
    check(cudaMalloc(&memory, bytes));
    return memory;
}
inline void* allocate_pinned(size_t bytes) {
    void* memory;
    check(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable));
    return memory;
}
inline void release(void* memory) {
    check(cudaFree(memory));
}
inline int current_device() {
    int device;
    check(cudaGetDevice(&device));
    return device;
}
inline Stream new_stream() {
    Stream stream;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}
inline void start_cuda() {}

constexpr cudaLimit pending_launches = cudaLimitDevRuntimePendingLaunchCount,
                    stack_bytes = cudaLimitStackSize, heap_bytes = cudaLimitMallocHeapSize,
                    printf_bytes = cudaLimitPrintfFifoSize;

// The heap and the printf buffer can only grow before their first use.
inline void raise_limit(cudaLimit limit, size_t wanted) {
    size_t now;
    check(cudaDeviceGetLimit(&now, limit));
    if (now < wanted)
        check(cudaDeviceSetLimit(limit, wanted));
}

template <class Kernel>
void allow_shared(Kernel kernel, int bytes) {
    if (bytes > 0)
        check(cudaFuncSetAttribute((const void*)kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
}

template <class T>
void* address_of(T& variable) {
    void* address;
    check(cudaGetSymbolAddress(&address, (const void*)&variable));
    return address;
}

#ifdef __CUDACC__
template <class... Parameters, class... Arguments>
void launch_cooperative(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared, Stream stream,
                        Arguments... arguments) {
    cudaLaunchAttribute together = {cudaLaunchAttributeCooperative};
    together.val.cooperative = 1;
    const cudaLaunchConfig_t config = {grid, block, shared, stream, &together, 1};
    check(cudaLaunchKernelEx(&config, kernel, arguments...));
}
#endif

// Holds what `queue` launches into the stream that it is given.
class Graph {
public:
    template <class Queue>
    explicit Graph(Queue queue) {
        const Stream stream = new_stream();
        cudaGraph_t graph;
        check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
        queue(stream);
        check(cudaStreamEndCapture(stream, &graph));
        check(cudaGraphInstantiate(&ready_, graph));
        check(cudaGraphDestroy(graph));
        check(cudaStreamDestroy(stream));
    }
    Graph(const Graph&) = delete;
    ~Graph() { cudaGraphExecDestroy(ready_); }

    void launch(Stream stream) const { check(cudaGraphLaunch(ready_, stream)); }

private:
    cudaGraphExec_t ready_;
};

#if CUDART_VERSION >= 12030
// Adds a WHILE node to the graph that `stream` captures. A kernel of the body ends it through the handle.
template <class Body>
void repeat_while(Stream stream, Body body) {
    cudaStreamCaptureStatus status;
    cudaGraph_t graph;
    const cudaGraphNode_t* before;
    size_t count;
#if CUDART_VERSION >= 13000
    check(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &before, nullptr, &count));
#else
    check(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &before, &count));
#endif
    cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
    loop.conditional.type = cudaGraphCondTypeWhile;
    loop.conditional.size = 1;
    check(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault));
    cudaGraphNode_t node;
#if CUDART_VERSION >= 13000
    check(cudaGraphAddNode(&node, graph, before, nullptr, count, &loop));
    check(cudaStreamUpdateCaptureDependencies(stream, &node, nullptr, 1, cudaStreamSetCaptureDependencies));
#else
    check(cudaGraphAddNode(&node, graph, before, count, &loop));
    check(cudaStreamUpdateCaptureDependencies(stream, &node, 1, cudaStreamSetCaptureDependencies));
#endif

    const Stream inner = new_stream();
    check(cudaStreamBeginCaptureToGraph(inner, loop.conditional.phGraph_out[0], nullptr, nullptr, 0,
                                        cudaStreamCaptureModeRelaxed));
    body(inner, loop.conditional.handle);
    check(cudaStreamEndCapture(inner, &graph));
    check(cudaStreamDestroy(inner));
}
#endif
