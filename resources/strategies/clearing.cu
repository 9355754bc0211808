// Runs before a step.
extern "C" __global__ void lab_clearing(LabChores loop, int step) {
  if (loop.state->steps == 0) lab_zero_large(loop, loop.state->counter + step);
}
