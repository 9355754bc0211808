// Runs as one thread. A tail launch sees what the step before it wrote.
extern "C" __global__ void lab_parent_chain(LabArguments even, LabArguments odd, LabLoop loop, int step) {
  if (step > 0 && !lab_goes_on(loop, step - 1)) return;
  lab_launch_step(lab_arguments(even, odd, step), loop);
  if (step + 1 < loop.steps) lab_parent_chain<<<1, 1, 0, cudaStreamTailLaunch>>>(even, odd, loop, step + 1);
  lab_check_launches(loop);
}
