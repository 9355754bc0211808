// The WHILE node's body is an even step, an odd step, and this kernel.
extern "C" __global__ void lab_graph_pair(LabArguments, LabArguments, LabLoop loop, cudaGraphConditionalHandle again) {
  cudaGraphSetConditional(again, (loop.state->step += 2) + 2 <= loop.steps);
}
