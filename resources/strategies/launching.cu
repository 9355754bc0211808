static __device__ __forceinline__ void lab_launch_step(LabArguments a, LabLoop loop) {
  ::@KERNEL@<<<loop.grid, loop.block, loop.shared>>>(@ARGUMENTS@);
}
