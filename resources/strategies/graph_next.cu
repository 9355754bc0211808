extern "C" __global__ void lab_graph_next(LabArguments, LabArguments, LabLoop loop, cudaGraphConditionalHandle again) {
  cudaGraphSetConditional(again, lab_goes_on(loop, loop.state->step++));
}
