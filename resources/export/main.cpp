// Fills the buffers from data/NAME.bin, runs the kernels, and writes each buffer to NAME.out.
#include "run.h"

#include <cstdio>
#include <fstream>

int main() try {
  CUdevice device;
  CUcontext context;
  CUstream stream;
  check(cuInit(0));
  check(cuDeviceGet(&device, 0));
  check(cuDevicePrimaryCtxRetain(&context, device));
  check(cuCtxSetCurrent(context));
  check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));

  std::vector<CUdeviceptr> buffers;
  for (const Buffer& buffer : kBuffers) {
    std::vector<char> bytes(buffer.bytes);
    if (buffer.has_file && !std::ifstream("data/" + buffer.name + ".bin", std::ios::binary).read(bytes.data(), bytes.size()))
      throw std::runtime_error("Cannot read data/" + buffer.name + ".bin. Start the program in the project's folder.");
    check(cuMemAlloc(&buffers.emplace_back(), bytes.size() + 1));
    check(cuMemcpyHtoD(buffers.back(), bytes.data(), bytes.size()));
  }
  check(cuCtxSynchronize());

  run(stream, buffers.data());

  for (size_t i = 0; i < buffers.size(); ++i) {
    std::vector<char> bytes(kBuffers[i].bytes);
    check(cuMemcpyDtoH(bytes.data(), buffers[i], bytes.size()));
    std::ofstream(kBuffers[i].name + ".out", std::ios::binary).write(bytes.data(), bytes.size());
  }
  std::puts("Done. Each buffer is in NAME.out.");
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
