// The stencil of samples/smooth_loop.cu, looped in each way by hand on the driver API: the peer of Compare.
// Usage: handwritten N STEPS. Prints the median wall-clock microseconds a step as JSON.
#include <cooperative_groups.h>
#include <cuda.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#define CHECK(call) \
  if (int status = (call)) { std::fprintf(stderr, "line %d: error %d\n", __LINE__, status); std::exit(1); }

__device__ __forceinline__ void cell(const float* from, float* to, int n, int i) {
  float left = from[i == 0 ? n - 1 : i - 1];
  float right = from[i == n - 1 ? 0 : i + 1];
  to[i] = 0.25f * left + 0.5f * from[i] + 0.25f * right + 1;
}

__device__ void exchange(float*& a, float*& b) { float* old = a; a = b; b = old; }

__global__ void smooth(const float* from, float* to, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) cell(from, to, n, i);
}

// Launches `chunk` steps, then tail-launches itself for the rest.
__global__ void parent(float* a, float* b, int n, int steps, int chunk) {
  for (int s = 0; s < min(steps, chunk); ++s, exchange(a, b)) smooth<<<(n + 255) / 256, 256>>>(a, b, n);
  if (steps > chunk) parent<<<1, 1, 0, cudaStreamTailLaunch>>>(a, b, n, steps - chunk, chunk);
}

__global__ void chain(float* a, float* b, int n, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) cell(a, b, n, i);
  if (i == 0 && steps > 1) chain<<<gridDim, blockDim, 0, cudaStreamTailLaunch>>>(b, a, n, steps - 1);
}

__global__ void cooperative(float* a, float* b, int n, int steps) {
  for (int s = 0; s < steps; ++s, exchange(a, b)) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) cell(a, b, n, i);
    cooperative_groups::this_grid().sync();
  }
}

__global__ void count_down(cudaGraphConditionalHandle handle, int* left) { cudaGraphSetConditional(handle, (*left -= 2) > 0); }

template <class Kernel>
CUfunction function(Kernel kernel) {
  cudaFunction_t found;
  CHECK(cudaGetFuncBySymbol(&found, (const void*)kernel));
  return found;
}

int main(int, char** argv) {
  int n = std::atoi(argv[1]), steps = std::atoi(argv[2]), blocks = (n + 255) / 256;
  CHECK(cudaFree(nullptr));
  CUstream stream;
  CUdeviceptr a, b, left;
  CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  CHECK(cuMemAlloc(&a, n * sizeof(float)));
  CHECK(cuMemAlloc(&b, n * sizeof(float)));
  CHECK(cuMemAlloc(&left, sizeof(int)));
  const CUfunction step = function(smooth), loop = function(parent), link = function(chain), resident = function(cooperative);

  auto launchSteps = [&](int count, bool wait) {
    for (int s = 0; s < count; ++s) {
      void* args[] = {s % 2 ? &b : &a, s % 2 ? &a : &b, &n};
      CHECK(cuLaunchKernel(step, blocks, 1, 1, 256, 1, 1, 0, stream, args, nullptr));
      if (wait) CHECK(cuStreamSynchronize(stream));
    }
  };
  auto launchParent = [&](int chunk) {
    void* args[] = {&a, &b, &n, &steps, &chunk};
    CHECK(cuLaunchKernel(loop, 1, 1, 1, 1, 1, 1, 0, stream, args, nullptr));
  };

  CUgraph graph;
  CUgraphExec flat, looping;
  CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  launchSteps(steps, false);
  CHECK(cuStreamEndCapture(stream, &graph));
  CHECK(cuGraphInstantiate(&flat, graph, 0));

  CUgraphNodeParams node = {CU_GRAPH_NODE_TYPE_CONDITIONAL};
  CUgraphNode added;
  CHECK(cuGraphCreate(&graph, 0));
  CHECK(cuCtxGetCurrent(&node.conditional.ctx));
  CHECK(cuGraphConditionalHandleCreate(&node.conditional.handle, graph, node.conditional.ctx, 1, CU_GRAPH_COND_ASSIGN_DEFAULT));
  node.conditional.type = CU_GRAPH_COND_TYPE_WHILE;
  node.conditional.size = 1;
  CHECK(cuGraphAddNode(&added, graph, nullptr, nullptr, 0, &node));
  CHECK(cuStreamBeginCaptureToGraph(stream, node.conditional.phGraph_out[0], nullptr, nullptr, 0, CU_STREAM_CAPTURE_MODE_GLOBAL));
  launchSteps(2, false);
  count_down<<<1, 1, 0, stream>>>(node.conditional.handle, (int*)left);
  CHECK(cuStreamEndCapture(stream, nullptr));
  CHECK(cuGraphInstantiate(&looping, graph, 0));

  int perSm, sms;
  CHECK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&perSm, resident, 256, 0));
  CHECK(cuDeviceGetAttribute(&sms, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0));

  struct Way { std::string name; std::function<void()> start; std::vector<double> us; };
  Way ways[] = {
      {"host-sync", [&] { launchSteps(steps, true); }},
      {"host-queued", [&] { launchSteps(steps, false); }},
      {"graph", [&] { CHECK(cuGraphLaunch(flat, stream)); }},
      {"graph-while", [&] { CHECK(cuGraphLaunch(looping, stream)); }},
      {"cooperative", [&] {
         void* args[] = {&a, &b, &n, &steps};
         CHECK(cuLaunchCooperativeKernel(resident, std::min(blocks, perSm * sms), 1, 1, 256, 1, 1, 0, stream, args));
       }},
      {"device-loop", [&] { launchParent(steps); }},
      {"device-tail-chain", [&] {
         void* args[] = {&a, &b, &n, &steps};
         CHECK(cuLaunchKernel(link, blocks, 1, 1, 256, 1, 1, 0, stream, args, nullptr));
       }},
      {"device-chunked", [&] { launchParent(64); }}};
  for (int round = 0; round <= 15; ++round) {
    for (Way& way : ways) {
      CHECK(cuMemsetD32Async(a, 0, n, stream));
      CHECK(cuMemsetD32Async(left, steps, 1, stream));
      CHECK(cuStreamSynchronize(stream));
      auto start = std::chrono::steady_clock::now();
      way.start();
      CHECK(cuStreamSynchronize(stream));
      if (round > 0) way.us.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / steps);
      float first;  // From zeros, every cell counts the steps.
      CHECK(cuMemcpyDtoH(&first, a, sizeof first));
      CHECK(first != steps);
    }
  }
  for (Way& way : ways) {
    std::sort(way.us.begin(), way.us.end());
    std::printf("%s\"%s\": %f", &way == ways ? "{" : ", ", way.name.c_str(), way.us[way.us.size() / 2]);
  }
  std::puts("}");
}
