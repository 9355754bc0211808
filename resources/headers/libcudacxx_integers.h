// Stands in for: cuda/std/cstdint
// Under NVRTC, libcu++ makes int64_t a long long, which clashes with <cstdint>'s and with nvcc's names.
#ifndef _CUDA_STD_CSTDINT
#define _CUDA_STD_CSTDINT

#include <cuda/std/climits>
#include <cuda/std/version>

#include <cstdint>

_LIBCUDACXX_BEGIN_NAMESPACE_STD
KERNELLAB_ALL_INTEGERS
_LIBCUDACXX_END_NAMESPACE_STD

#endif
