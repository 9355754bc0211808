// One of each thing that people look up. With PLAIN, nothing launches a child.
#include <cstdio>

__device__ int counter;
extern "C" __device__ __noinline__ int helper(int x) { return x * counter + 1; }
extern "C" __global__ void child(int* p) { p[threadIdx.x] = helper(p[0]); }
extern "C" __global__ void talker() { printf("hello\n"); }
extern "C" __global__ void counts(int* p) { *p = counter; }
extern "C" __global__ void tiles(int* p) {
  __shared__ int tile[32];
  tile[threadIdx.x] = *p;
  __syncthreads();
  *p = tile[1];
}
__device__ __noinline__ int twice(int x) { return 2 * x; }
extern "C" __global__ void calls(int* p) { *p = twice(*p); }
__global__ void scale(float* p) { *p *= 2; }

#ifndef PLAIN
__device__ __noinline__ void start(int* p) { child<<<1, 1>>>(p); }
extern "C" __global__ void parent(int* p) { child<<<1, 4>>>(p); }
extern "C" __global__ void indirect(int* p) { start(p); }
extern "C" __global__ void elder(int* p) { parent<<<1, 1>>>(p); }
#endif
