// Runs with the step's own grid. Its first thread queues the next step behind it.
extern "C" __global__ void lab_step_chain(LabArguments even, LabArguments odd, LabLoop loop, int step) {
  lab_call_step(lab_arguments(even, odd, step), blockIdx, gridDim);
  if ((blockIdx.x | blockIdx.y | blockIdx.z | threadIdx.x | threadIdx.y | threadIdx.z) == 0 && step + 1 < loop.steps) {
    lab_step_chain<<<loop.grid, loop.block, loop.shared, cudaStreamTailLaunch>>>(even, odd, loop, step + 1);
    lab_check_launches(loop);
  }
}
