// Runs with the step's own grid, and one thread queues the next step behind it. Asking for the
// launch's error would add a tenth to each step, so the chain instead counts as lost until it ends.
// A launch costs more from some multiprocessors than from others, so the first blocks take turns.
extern "C" __global__ void lab_step_chain(LabLoop loop, int step) {
  if ((blockIdx.y | blockIdx.z | threadIdx.x | threadIdx.y | threadIdx.z) == 0 &&
      blockIdx.x == (step & (gridDim.x >= 16 ? 15 : 0))) {
    if (step == 0 || step + 1 == loop.steps) loop.state->error = step + 1 == loop.steps ? 0 : -1;
    if (step + 1 < loop.steps)
      lab_step_chain<<<gridDim, blockDim, loop.launch0.shared, cudaStreamTailLaunch>>>(loop, step + 1);
  }
  lab_call0(loop, step);
}
