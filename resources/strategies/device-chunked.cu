extern "C" __global__ void lab_device_chunked(LabArguments even, LabArguments odd, dim3 grid, dim3 block,
                                              unsigned shared, int steps, int* error, int first) {
  int last = steps - first > 64 ? first + 64 : steps;
  for (int step = first; step < last; ++step)
    lab_launch_step(step % 2 ? odd : even, grid, block, shared, step);
  if (last < steps)
    lab_device_chunked<<<1, 1, 0, cudaStreamTailLaunch>>>(even, odd, grid, block, shared, steps, error, last);
  lab_check_launches(error);
}
