// Runs as one thread after a step. A graph that is replayed passes the step of its first run, which
// has the same swaps and tests.
extern "C" __global__ void lab_between(LabChores loop, int step, int* goes_on) {
  const bool again = lab_goes_on(loop, step);
@IF_UNTIL@  if (goes_on && (step + 1) % loop.every == 0) *goes_on = again;
}
