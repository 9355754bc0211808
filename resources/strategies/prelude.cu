struct LabState {  // Starts as zeros.
  int error;       // Of a device launch.
  int steps;       // How many ran, once the loop is over.
  unsigned counter;
};

// All that the kernels between two steps need. Larger arguments would make their launches dearer.
struct alignas(16) LabChores {
  LabState* state;
  double limit, reset;  // Of `until`.
  int steps, every;
@POINTERS@
};

struct LabLoop : LabChores {
@EACH@  LabLaunch@I@ launch@I@;
};
static_assert(sizeof(LabLoop) == @LOOP_BYTES@, "The lab lays out the arguments otherwise.");
