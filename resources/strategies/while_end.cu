// Ends the WHILE node's body, which has `size` steps. Without `until`, steps that do not fill a body
// follow the node.
extern "C" __global__ void lab_while_end(LabChores loop, int size, cudaGraphConditionalHandle handle) {
  const LabState state = *loop.state;
  const int next = state.counter + size;
  bool again = state.steps == 0 && lab_goes_on(loop, next - 1);
@IF_NO_UNTIL@  again = again && next + size <= loop.steps;
  loop.state->counter = again ? next : 0;
  cudaGraphSetConditional(handle, again);
}
