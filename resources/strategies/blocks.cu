// One block of @KERNEL@. The lab puts its PTX in place of the call, with the first four
// parameters for blockIdx, gridDim, threadIdx and blockDim.
extern "C" __device__ void lab_block@I@(uint3, dim3, uint3, dim3@MORE_PARAMETER_TYPES@);

static __device__ __forceinline__ void lab_run_blocks@I@(LabLoop loop, int step, unsigned& expected) {
  const LabLaunch@I@ launch = lab_prepare@I@(loop, step);
@BARRIER_AFTER_READING@
  const dim3 grid = launch.grid, size = launch.block;
  uint3 thread = threadIdx;
@IF_MIXED@  thread = {thread.x % size.x, thread.x / size.x % size.y, thread.x / size.x / size.y};
  const unsigned last = grid.x * grid.y * grid.z;
  for (unsigned next = blockIdx.x; next < last; next += gridDim.x) {
    uint3 block = {@BLOCK_INDEX@};
    lab_block@I@(block, grid, thread, size@MORE_ARGUMENTS@);
  }
  lab_grid_barrier(&loop.state->counter, expected);
}
