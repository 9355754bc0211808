// The step's arguments. Even and odd steps differ in the buffers that are swapped.
struct LabArguments {
@MEMBERS@
};

static __device__ __forceinline__ void lab_launch_step(LabArguments a, dim3 grid, dim3 block, unsigned shared, int step) {
@STEP_ARGUMENTS@
  ::@KERNEL@<<<grid, block, shared>>>(@ARGUMENTS@);
}

// The host never hears of a failed device launch, so the parent leaves word of it.
static __device__ __forceinline__ void lab_check_launches(int* error) {
  cudaError_t status = cudaGetLastError();
  if (status != cudaSuccess) *error = status;
}
