// The arguments of a WHILE node's body are fixed, so its two kernels keep the step's index in memory.
extern "C" __global__ void lab_graph_step(LabArguments even, LabArguments odd, LabLoop loop) {
  lab_call_step(lab_arguments(even, odd, loop.state->step), blockIdx, gridDim);
}
