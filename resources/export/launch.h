// A kernel launch whose parameters are laid out by hand, as the driver API allows.
#pragma once

#include <cuda.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

using std::max;
using std::min;

inline void check(CUresult result) {
  const char* name = "an unknown error";
  cuGetErrorName(result, &name);
  if (result != CUDA_SUCCESS) throw std::runtime_error(std::string("CUDA reported ") + name);
}

inline void store_pointer(CUdeviceptr at, CUdeviceptr pointer, CUstream stream) {
  check(cuMemcpyHtoDAsync(at, &pointer, sizeof pointer, stream));
}

struct Launch {
  CUfunction kernel;
  unsigned grid[3], block[3], shared;
  bool cooperative;
  std::vector<size_t> offsets;  // Of each parameter.
  std::vector<char> bytes;

  template <class T>
  void put(size_t offset, T value) { std::memcpy(&bytes[offset], &value, sizeof value); }

  // One row of as many blocks as the GPU holds at once.
  void shrink_to_fit() {
    CUdevice device;
    int each, multiprocessors;
    check(cuCtxGetDevice(&device));
    check(cuDeviceGetAttribute(&multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device));
    check(cuOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, block[0] * block[1] * block[2], shared));
    grid[0] = std::min<unsigned>(grid[0] * grid[1] * grid[2], each * multiprocessors);
    grid[1] = grid[2] = 1;
  }

  void operator()(CUstream stream) {
    std::vector<void*> args;
    for (size_t offset : offsets) args.push_back(&bytes[offset]);
    if (shared > 48 << 10) check(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared));
    if (cooperative)
      check(cuLaunchCooperativeKernel(kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2], shared, stream, args.data()));
    else
      check(cuLaunchKernel(kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2], shared, stream, args.data(), nullptr));
  }
};

struct Graph {
  CUstream stream;
  CUgraph graph = nullptr;
  CUgraphNode loop = nullptr;

  explicit Graph(CUstream on) : stream(on) { check(cuGraphCreate(&graph, 0)); }
  ~Graph() { cuGraphDestroy(graph); }

  // What is launched next becomes the body of a WHILE node. A kernel ends it through the handle.
  CUgraphConditionalHandle capture_while() {
    CUgraphNodeParams node = {};
    node.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
    node.conditional.type = CU_GRAPH_COND_TYPE_WHILE;
    node.conditional.size = 1;
    check(cuCtxGetCurrent(&node.conditional.ctx));
    check(cuGraphConditionalHandleCreate(&node.conditional.handle, graph, node.conditional.ctx, 1, CU_GRAPH_COND_ASSIGN_DEFAULT));
    check(cuGraphAddNode(&loop, graph, nullptr, nullptr, 0, &node));
    check(cuStreamBeginCaptureToGraph(stream, node.conditional.phGraph_out[0], nullptr, nullptr, 0, CU_STREAM_CAPTURE_MODE_RELAXED));
    return node.conditional.handle;
  }

  // What is launched next joins the graph itself, after any WHILE node.
  void capture() {
    if (loop) check(cuStreamEndCapture(stream, nullptr));
    check(cuStreamBeginCaptureToGraph(stream, graph, loop ? &loop : nullptr, nullptr, loop ? 1 : 0, CU_STREAM_CAPTURE_MODE_RELAXED));
  }

  void launch_once() {
    CUgraphExec ready;
    check(cuStreamEndCapture(stream, nullptr));
    check(cuGraphInstantiate(&ready, graph, 0));
    check(cuGraphLaunch(ready, stream));
    check(cuGraphExecDestroy(ready));
  }
};
