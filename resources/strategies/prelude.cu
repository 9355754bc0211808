struct LabState {  // Starts as zeros.
  int error;       // Of a device launch.
  int steps;       // How many ran, once the loop is over.
  unsigned counter;
};

// Every generated kernel takes one.
struct LabLoop {
  LabState* state;
  double limit, reset;  // Of `until`.
  int steps, every;
@LOOP_MEMBERS@
};
static_assert(sizeof(LabLoop) == @LOOP_BYTES@, "The lab lays out the arguments otherwise.");
