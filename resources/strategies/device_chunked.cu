extern "C" __global__ void lab_device_chunked(LabArguments even, LabArguments odd, LabLoop loop, int first) {
  int last = loop.steps - first > 64 ? first + 64 : loop.steps;
  for (int step = first; step < last; ++step) lab_launch_step(lab_arguments(even, odd, step), loop);
  if (last < loop.steps) lab_device_chunked<<<1, 1, 0, cudaStreamTailLaunch>>>(even, odd, loop, last);
  lab_check_launches(loop);
}
