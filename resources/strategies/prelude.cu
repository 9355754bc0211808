// The step's arguments. Even and odd steps differ in the buffers that are swapped.
struct LabArguments {
@MEMBERS@
};

struct LabState {  // Starts as zeros.
  int error, step;
  unsigned arrived;
};

struct LabLoop {
  dim3 grid, block;
  unsigned shared;
  int steps;
  LabState* state;
  void* watched;  // What `until` reads,
  double limit;   // what it is compared with,
  double reset;   // and what it is set to between steps.
};

static __device__ __forceinline__ LabArguments lab_arguments(LabArguments even, LabArguments odd, int step) {
  LabArguments a = step % 2 ? odd : even;
@STEP_ARGUMENTS@
  return a;
}

// Asked by one thread, once `step` is over.
static __device__ __forceinline__ bool lab_goes_on(LabLoop loop, int step) {
  if (step + 1 >= loop.steps) return false;
@UNTIL@
  return true;
}
