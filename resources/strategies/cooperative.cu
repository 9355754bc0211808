// A barrier for the whole grid. `expected` counts the arrivals at all barriers so far.
static __device__ __forceinline__ void lab_grid_barrier(unsigned* arrived, unsigned& expected) {
  expected += gridDim.x;
  __syncthreads();
  if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) {
    unsigned seen;
    asm volatile("atom.release.gpu.add.u32 %0, [%1], 1;" : "=r"(seen) : "l"(arrived) : "memory");
    // Each acquire empties the L1 cache under the blocks that still work, so only the last look is one.
    for (++seen; (int)(seen - expected) < 0;) seen = *(volatile unsigned*)arrived;
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(arrived) : "memory");
  }
  __syncthreads();
}

// Launched cooperatively, with as many blocks as the GPU holds at once. They share out the step's blocks.
extern "C" __global__ void lab_cooperative(LabArguments even, LabArguments odd, LabLoop loop) {
  const dim3 grid = loop.grid;
  const unsigned last = grid.x * grid.y * grid.z;
  unsigned expected = 0;
  for (int step = 0; step < loop.steps; ++step) {
    const LabArguments a = lab_arguments(even, odd, step);
    for (unsigned first = blockIdx.x; first < last; first += gridDim.x) {
      uint3 block = {first, 0, 0};
      if (last != grid.x) block = {first % grid.x, first / grid.x % grid.y, first / grid.x / grid.y};
      lab_call_step(a, block, grid);
    }
    lab_grid_barrier(&loop.state->arrived, expected);
    if (!loop.watched) continue;
    if ((blockIdx.x | threadIdx.x | threadIdx.y | threadIdx.z) == 0 && lab_goes_on(loop, step)) loop.state->step = step + 1;
    lab_grid_barrier(&loop.state->arrived, expected);
    if (*(volatile int*)&loop.state->step == step) return;
  }
}
