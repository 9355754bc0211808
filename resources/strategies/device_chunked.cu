// A tail launch sees what the steps before it wrote.
extern "C" __global__ void lab_device_chunked(LabLoop loop, int first) {
@IF_CHORES@  if (first > 0 && !lab_goes_on(loop, first - 1)) return;
  int end = first + min(64, loop.steps - first);
@IF_UNTIL@  end = min(end, first - first % loop.every + loop.every);
  lab_queue_steps(loop, first, end);
  if (end < loop.steps) lab_device_chunked<<<1, 1, 0, cudaStreamTailLaunch>>>(loop, end);
  lab_check_launches(loop);
}
