// One block of the step, as a function. The lab puts the PTX of @KERNEL@ in place of each call,
// with blockIdx and gridDim replaced by the first two parameters.
extern "C" __device__ void lab_step_block(uint3, dim3@PARAMETER_TYPES@);

static __device__ __forceinline__ void lab_call_step(LabArguments a, uint3 block, dim3 grid) {
  lab_step_block(block, grid@MORE_ARGUMENTS@);
}
