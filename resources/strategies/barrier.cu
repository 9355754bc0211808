// A barrier for the whole grid. `expected` counts the arrivals at all barriers so far.
static __device__ __forceinline__ void lab_grid_barrier(unsigned* arrived, unsigned& expected) {
  expected += gridDim.x;
  __syncthreads();
  if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) {
    unsigned seen;
#if __CUDA_ARCH__ >= 700
    asm volatile("atom.release.gpu.add.u32 %0, [%1], 1;" : "=r"(seen) : "l"(arrived) : "memory");
    // Each acquire empties the L1 cache under the blocks that still work, so only the last look is one.
    for (++seen; (int)(seen - expected) < 0;) seen = *(volatile unsigned*)arrived;
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(arrived) : "memory");
#else
    __threadfence();
    for (seen = atomicAdd(arrived, 1) + 1; (int)(seen - expected) < 0;) seen = *(volatile unsigned*)arrived;
    __threadfence();
#endif
  }
  __syncthreads();
}
