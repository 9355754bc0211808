extern "C" __global__ void lab_device_loop(LabArguments even, LabArguments odd, LabLoop loop) {
  for (int step = 0; step < loop.steps; ++step) lab_launch_step(lab_arguments(even, odd, step), loop);
  lab_check_launches(loop);
}
