// The arguments of a WHILE node's body are fixed, so the index of its first step is kept in memory.
extern "C" __global__ void lab_while_step@I@(LabLoop loop, int step) {
  const LabState state = *loop.state;
@IF_UNTIL@  if (state.steps != 0) return;  // The loop has ended earlier in this body.
  lab_call@I@(loop, state.counter + step);
}
