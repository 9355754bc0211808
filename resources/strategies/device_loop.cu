extern "C" __global__ void lab_device_loop(LabLoop loop) {
  lab_queue_steps(loop, 0, loop.steps);
  lab_check_launches(loop);
}
