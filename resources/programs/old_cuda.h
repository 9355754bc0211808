// Stands before each file that `exec` builds, so that programs for CUDA 11 and earlier build too.
extern "C" __device__ cudaError_t __internal_kl_wait();
__forceinline__ __host__ __device__ cudaError_t __internal_kl_synchronize() {
#ifdef __CUDA_ARCH__
  return __internal_kl_wait();
#else
  return cudaDeviceSynchronize();
#endif
}
#define cudaDeviceSynchronize(...) __internal_kl_synchronize()
#define cudaThreadSynchronize(...) __internal_kl_synchronize()
#define cudaThreadExit cudaDeviceReset
#define cudaThreadSetLimit cudaDeviceSetLimit
#define cudaThreadGetLimit cudaDeviceGetLimit
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig
