// The host never hears of a failed device launch, so the parent leaves word of it.
static __device__ __forceinline__ void lab_check_launches(LabLoop loop) {
  cudaError_t status = cudaGetLastError();
  if (status != cudaSuccess) loop.state->error = status;
}
