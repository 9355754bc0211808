extern "C" __global__ void lab_device_tail_chain(LabArguments even, LabArguments odd, dim3 grid, dim3 block,
                                                 unsigned shared, int steps, int* error, int step) {
  lab_launch_step(step % 2 ? odd : even, grid, block, shared, step);
  if (step + 1 < steps)
    lab_device_tail_chain<<<1, 1, 0, cudaStreamTailLaunch>>>(even, odd, grid, block, shared, steps, error, step + 1);
  lab_check_launches(error);
}
