#include <torch/extension.h>

#include "run.h"

// Takes one contiguous CUDA tensor for each of kBuffers, in that order, and changes them in place.
void run_on_tensors(std::vector<torch::Tensor> tensors) {
  TORCH_CHECK(tensors.size() == kBuffers.size(), "Expected ", kBuffers.size(), " tensors");
  std::vector<CUdeviceptr> buffers;
  for (size_t i = 0; i < tensors.size(); ++i) {
    TORCH_CHECK(tensors[i].is_cuda() && tensors[i].is_contiguous() && tensors[i].nbytes() == kBuffers[i].bytes,
                kBuffers[i].name, " must be a contiguous CUDA tensor of ", kBuffers[i].bytes, " bytes");
    buffers.push_back(reinterpret_cast<CUdeviceptr>(tensors[i].data_ptr()));
  }
  static CUstream stream = nullptr;
  if (!stream) check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  check(cuCtxSynchronize());
  run(stream, buffers.data());
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) { module.def("run", &run_on_tensors); }
