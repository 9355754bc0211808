extern "C" __global__ void lab_device_loop(LabArguments even, LabArguments odd, dim3 grid, dim3 block,
                                           unsigned shared, int steps, int* error) {
  for (int step = 0; step < steps; ++step)
    lab_launch_step(step % 2 ? odd : even, grid, block, shared, step);
  lab_check_launches(error);
}
