#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/extension.h>

#include <cmath>

#include "loop.h"

using std::abs, std::max, std::min;

// Without a type, the tensor holds structs as bytes of any kind.
template <class T>
static T* checked(const char* name, const torch::Tensor& tensor, std::optional<torch::ScalarType> type, long long bytes) {
  TORCH_CHECK(tensor.is_cuda(), name, " must be a CUDA tensor");
  TORCH_CHECK(tensor.get_device() == c10::cuda::current_device(), name, " must be on the same GPU as the other tensors");
  TORCH_CHECK(!type || tensor.scalar_type() == *type, name, " must hold ", *type, ", not ", tensor.scalar_type());
  TORCH_CHECK(tensor.layout() == torch::kStrided && tensor.is_contiguous(), name, " must be contiguous");
  TORCH_CHECK((long long)tensor.nbytes() >= bytes, name, " must have at least ", bytes, " bytes, not ", tensor.nbytes());
  return static_cast<T*>(tensor.data_ptr());
}

@FUNCTIONS@

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
@DEFINITIONS@
}
