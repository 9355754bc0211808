// Runs as one thread after a step. In a WHILE node, steps count from the start of the body.
extern "C" __global__ void lab_between(LabLoop loop, int step, int* goes_on) {
  const LabState state = *loop.state;
  if (state.steps != 0) return;
  step += state.counter;
  const bool again = lab_goes_on(loop, step);
  if (goes_on && (step + 1) % loop.every == 0) *goes_on = again;
}
