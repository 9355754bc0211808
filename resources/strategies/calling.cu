// The lab puts the PTX of @KERNEL@ in place of each call.
extern "C" __device__ void lab_body@I@(@PARAMETER_TYPES@);

static __device__ __forceinline__ void lab_call@I@(LabLoop loop, int step) {
  const LabLaunch@I@ launch = lab_prepare@I@(loop, step);
  lab_body@I@(@ARGUMENTS@);
}
