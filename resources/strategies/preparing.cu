// The launch of @KERNEL@ in one step.
static __device__ __forceinline__ LabLaunch@I@ lab_prepare@I@(LabLoop loop, int step) {
  LabLaunch@I@ launch = loop.launch@I@;
@CHANGES@
  return launch;
}
