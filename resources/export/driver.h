// Helpers for the host, on CUDA's driver API. They work in the current context.
#pragma once

#include <cuda.h>
#include <vector_types.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "lab_device.h"

using std::abs, std::max, std::min;

namespace lab {

using Stream = CUstream;

inline void check(CUresult result) {
    const char* name = "an unknown error";
    if (result == CUDA_SUCCESS)
        return;
    cuGetErrorName(result, &name);
    throw std::runtime_error(std::string("CUDA reported ") + name);
}

inline void wait(Stream stream) {
    check(cuStreamSynchronize(stream));
}
inline void zero(void* to, size_t bytes, Stream stream) {
    check(cuMemsetD8Async((CUdeviceptr)to, 0, bytes, stream));
}
inline void copy(void* to, const void* from, size_t bytes, Stream stream) {
    check(cuMemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, bytes, stream));
}
inline void* allocate(size_t bytes) {
    CUdeviceptr memory;
    check(cuMemAlloc(&memory, bytes));
    return (void*)memory;
}
inline void* allocate_pinned(size_t bytes) {
    void* memory;
    check(cuMemHostAlloc(&memory, bytes, CU_MEMHOSTALLOC_PORTABLE));
    return memory;
}
inline void release(void* memory) {
    check(cuMemFree((CUdeviceptr)memory));
}
inline int current_device() {
    CUdevice device;
    check(cuCtxGetDevice(&device));
    return device;
}
inline Stream new_stream() {
    Stream stream;
    check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
}

inline void start_cuda() {
    CUdevice device;
    CUcontext context;
    check(cuInit(0));
    check(cuDeviceGet(&device, 0));
    check(cuDevicePrimaryCtxRetain(&context, device));
    check(cuCtxSetCurrent(context));
}

constexpr CUlimit pending_launches = CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT,
                  stack_bytes = CU_LIMIT_STACK_SIZE, heap_bytes = CU_LIMIT_MALLOC_HEAP_SIZE,
                  printf_bytes = CU_LIMIT_PRINTF_FIFO_SIZE;

// The heap and the printf buffer can only grow before their first use.
inline void raise_limit(CUlimit limit, size_t wanted) {
    size_t now;
    check(cuCtxGetLimit(&now, limit));
    if (now < wanted)
        check(cuCtxSetLimit(limit, wanted));
}

// Holds what `queue` launches into the stream that it is given.
class Graph {
public:
    template <class Queue>
    explicit Graph(Queue queue) {
        const Stream stream = new_stream();
        CUgraph graph;
        check(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
        queue(stream);
        check(cuStreamEndCapture(stream, &graph));
        check(cuGraphInstantiate(&ready_, graph, 0));
        check(cuGraphDestroy(graph));
        check(cuStreamDestroy(stream));
    }
    Graph(const Graph&) = delete;
    ~Graph() { cuGraphExecDestroy(ready_); }

    void launch(Stream stream) const { check(cuGraphLaunch(ready_, stream)); }

private:
    CUgraphExec ready_;
};

#if CUDA_VERSION >= 12030
// Adds a WHILE node to the graph that `stream` captures. A kernel of the body ends it through the handle.
template <class Body>
void repeat_while(Stream stream, Body body) {
    CUstreamCaptureStatus status;
    CUgraph graph;
    const CUgraphNode* before;
    size_t count;
#if CUDA_VERSION >= 13000
    check(cuStreamGetCaptureInfo(stream, &status, nullptr, &graph, &before, nullptr, &count));
#else
    check(cuStreamGetCaptureInfo(stream, &status, nullptr, &graph, &before, &count));
#endif
    CUgraphNodeParams loop = {CU_GRAPH_NODE_TYPE_CONDITIONAL};
    loop.conditional.type = CU_GRAPH_COND_TYPE_WHILE;
    loop.conditional.size = 1;
    check(cuCtxGetCurrent(&loop.conditional.ctx));
    check(cuGraphConditionalHandleCreate(&loop.conditional.handle, graph, loop.conditional.ctx, 1,
                                         CU_GRAPH_COND_ASSIGN_DEFAULT));
    CUgraphNode node;
#if CUDA_VERSION >= 13000
    check(cuGraphAddNode(&node, graph, before, nullptr, count, &loop));
    check(cuStreamUpdateCaptureDependencies(stream, &node, nullptr, 1, CU_STREAM_SET_CAPTURE_DEPENDENCIES));
#else
    check(cuGraphAddNode(&node, graph, before, count, &loop));
    check(cuStreamUpdateCaptureDependencies(stream, &node, 1, CU_STREAM_SET_CAPTURE_DEPENDENCIES));
#endif

    const Stream inner = new_stream();
    check(cuStreamBeginCaptureToGraph(inner, loop.conditional.phGraph_out[0], nullptr, nullptr, 0,
                                      CU_STREAM_CAPTURE_MODE_RELAXED));
    body(inner, loop.conditional.handle);
    check(cuStreamEndCapture(inner, &graph));
    check(cuStreamDestroy(inner));
}
#endif
