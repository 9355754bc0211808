// Runs as one thread. A tail launch sees what the grids before it wrote, so each step starts in one,
// and so does each launch that reads an element. Those are the stages of a step.
extern "C" __global__ void lab_parent_chain(LabLoop loop, int step, int stage) {
@IF_CHORES@  if (stage == 0 && step > 0 && !lab_goes_on(loop, step - 1)) return;
@IF_LARGE@  if (stage == 0) lab_clearing<<<@CLEARING_SHAPE@>>>(loop, step);
@EACH@  if (stage == @STAGE@) lab_start@I@(loop, step);
  if (++stage == @STAGES@) ++step, stage = 0;
  if (step < loop.steps) lab_parent_chain<<<1, 1, 0, cudaStreamTailLaunch>>>(loop, step, stage);
  lab_check_launches(loop);
}
