// Calls the parts of the runtime that the other programs leave out.
#include <cooperative_groups.h>
#include <helper_cuda.h>

#define OK checkCudaErrors
__managed__ int shared_total = 5;
__global__ void add(int* v, int by) { v[threadIdx.x] += by; }
__global__ void bump() { shared_total *= 3; }
__global__ void all_meet(int* v) {
  atomicAdd(v, 1);
  cooperative_groups::this_grid().sync();
  if (blockIdx.x + threadIdx.x == 0) v[1] = v[0];
}
__global__ void count_down(int* v, cudaGraphConditionalHandle more) { cudaGraphSetConditional(more, --*v > 10); }
__global__ void wide(int* v) { extern __shared__ int room[]; room[20000] = 7; v[0] = room[20000]; }
void say(void* text) { puts((char*)text); }

int main(int argc, const char** argv) {
  findCudaDevice(argc, argv);
  bump<<<1, 1>>>();
  OK(cudaDeviceSynchronize());
  printf("managed %d\n", shared_total);

  alignas(4096) static int ours[1024] = {1, 2};
  int* mapped;
  OK(cudaHostRegister(ours, sizeof ours, cudaHostRegisterMapped));
  OK(cudaHostGetDevicePointer(&mapped, ours, 0));
  add<<<1, 2>>>(mapped, 10);
  OK(cudaHostUnregister((cudaDeviceSynchronize(), ours)));
  printf("registered %d %d\n", ours[0], ours[1]);

  char cube[2][3][4] = {};
  cudaMemcpy3DParms copy = {};
  OK(cudaMalloc3D(&copy.srcPtr, {4, 3, 2}));
  OK(cudaMemset3D(copy.srcPtr, 9, {4, 3, 2}));
  copy.dstPtr = {cube, 4, 4, 3}, copy.dstPos = {1, 1, 0}, copy.extent = {2, 2, 2}, copy.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3D(&copy));
  printf("cube %d %d %d\n", cube[1][0][1], cube[1][2][2], cube[1][2][3]);

  cudaStream_t s, side;
  cudaEvent_t fork, join;
  int *v, h[2], by = 4;
  OK(cudaStreamCreate(&s)); OK(cudaStreamCreate(&side)); OK(cudaEventCreate(&fork)); OK(cudaEventCreate(&join));
  OK(cudaMallocAsync(&v, sizeof h, s));
  auto show = [&](const char* what) { OK(cudaMemcpyAsync(h, v, sizeof h, cudaMemcpyDefault, s)); OK(cudaStreamSynchronize(s)); printf("%s %d %d\n", what, h[0], h[1]); };
  OK(cudaMemsetAsync(v, 0, sizeof h, s));
  void* one[] = {&v};
  OK(cudaLaunchCooperativeKernel((void*)all_meet, 3, 32, one, 0, s));
  show("cooperative");
  cudaLaunchConfig_t config = {1, 1, 90000, s};
  OK(cudaFuncSetAttribute(wide, cudaFuncAttributeMaxDynamicSharedMemorySize, 90000));
  OK(cudaLaunchKernelEx(&config, wide, v));
  show("wide");

  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaGraphNode_t fill, kernel, host;
  void* two[] = {&v, &by};
  cudaKernelNodeParams launch = {(void*)add, 1, 2, 0, two, nullptr};
  cudaMemsetParams twenties = {v, 0, 20, 4, 2, 1};
  cudaHostNodeParams call = {say, (void*)"host node"};
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch));
  OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &twenties));
  OK(cudaGraphAddDependencies(graph, &fill, &kernel, nullptr, 1));
  OK(cudaGraphAddHostNode(&host, graph, &kernel, 1, &call));
  OK(cudaGraphInstantiate(&ready, graph));
  by = 6;
  OK(cudaGraphExecKernelNodeSetParams(ready, kernel, &launch));
  OK(cudaGraphLaunch(ready, s));
  show("nodes");

  for (int round = 0; round < 2; ++round) {
    OK(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
    OK(cudaEventRecord(fork, s)); OK(cudaStreamWaitEvent(side, fork));
    add<<<1, 1, 0, side>>>(v + 1, 100 * round);
    add<<<1, 1, 0, s>>>(v, round);
    OK(cudaEventRecord(join, side)); OK(cudaStreamWaitEvent(s, join));
    OK(cudaStreamEndCapture(s, &graph));
    cudaGraphExecUpdateResultInfo info;
    OK(round ? cudaGraphExecUpdate(ready, graph, &info) : cudaGraphInstantiate(&ready, graph));
  }
  OK(cudaGraphLaunch(ready, s));
  show("updated");

  cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault));
  loop.conditional.type = cudaGraphCondTypeWhile, loop.conditional.size = 1;
  OK(cudaGraphAddNode(&kernel, graph, nullptr, nullptr, 0, &loop));
  OK(cudaStreamBeginCaptureToGraph(s, loop.conditional.phGraph_out[0], nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
  count_down<<<1, 1, 0, s>>>(v, loop.conditional.handle);
  OK(cudaStreamEndCapture(s, nullptr));
  OK(cudaGraphInstantiate(&ready, graph));
  OK(cudaGraphLaunch(ready, s));
  show("while");

  int grid, block;
  cudaPointerAttributes kind;
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, add));
  OK(cudaPointerGetAttributes(&kind, v));
  printf("block %d, memory %d\n", block, kind.type);
  OK(cudaFreeAsync(v, s));
  OK(cudaDeviceReset());
}
