// Launches of one thread into its NULL stream run in order.
static __device__ __forceinline__ void lab_queue_steps(LabLoop loop, int first, int end) {
  for (int step = first; step < end; ++step) {
@IF_LARGE@    lab_clearing<<<@CLEARING_SHAPE@>>>(loop, step);
@EACH@    lab_start@I@(loop, step);
@IF_CHORES@    if (step + 1 < end) lab_between<<<1, 1>>>(loop, step, nullptr);
  }
}
