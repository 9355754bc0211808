// A one-thread master doubles an integral's slices until the answer settles.
#include <cstdio>

__global__ void add_slices(double* sum, int slices) {
  double x = (blockIdx.x * blockDim.x + threadIdx.x + 0.5) / slices;
  atomicAdd(sum, 4 / (1 + x * x) / slices);
}

__global__ void master(double* sum, double before, int slices) {
  double now = *sum;
  if (fabs(now - before) < 1e-9) {
    printf("%.8f with %d slices\n", now, slices);
    return;
  }
  *sum = 0;
  add_slices<<<2 * slices / 32, 32>>>(sum, 2 * slices);
  master<<<1, 1, 0, cudaStreamTailLaunch>>>(sum, round(now * 1e11) / 1e11, 2 * slices);
}

// /// kernellab
// [buffers]
// sum = { type = "double", count = 1 }
//
// [[launch]]
// kernel = "master"
// grid = 1
// block = 1
// args = ["sum", 1, 16]
//
// [[check]]
// buffer = "sum"
// sum = 3.141592653589793
// tolerance = 1e-9
// ///
