struct alignas(16) LabLaunch@I@ {  // Of @KERNEL@.
  struct alignas(16) {
@MEMBERS@
  } a;
  dim3 grid, block;
  unsigned shared;
};
