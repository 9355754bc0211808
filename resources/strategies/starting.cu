@DECLARATION@
static __device__ __forceinline__ void lab_start@I@(LabLoop loop, int step) {
  const LabLaunch@I@ launch = lab_prepare@I@(loop, step);
@SKIP_IF_EMPTY@
  ::@CALLEE@<<<launch.grid, launch.block, launch.shared>>>(@ARGUMENTS@);
}
