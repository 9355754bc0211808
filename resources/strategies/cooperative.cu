// Launched cooperatively, with blocks that the GPU holds all at once. They share out each launch's blocks.
extern "C" __global__ void lab_cooperative(LabLoop loop) {
  unsigned expected = 0;
  for (int step = 0; step < loop.steps; ++step) {
@IF_LARGE@    lab_zero_large(loop, step);
@IF_LARGE@    lab_grid_barrier(&loop.state->counter, expected);
@EACH@    lab_run_blocks@I@(loop, step, expected);
@IF_CHORES@    if ((blockIdx.x | threadIdx.x | threadIdx.y | threadIdx.z) == 0) lab_goes_on(loop, step);
@IF_CHORES@    lab_grid_barrier(&loop.state->counter, expected);
@IF_UNTIL@    if (*(volatile int*)&loop.state->steps != 0) return;
  }
}
