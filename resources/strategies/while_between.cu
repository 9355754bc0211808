extern "C" __global__ void lab_while_between(LabChores loop, int step) {
  const LabState state = *loop.state;
  if (state.steps == 0) lab_goes_on(loop, state.counter + step);
}
