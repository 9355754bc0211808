@IF_ZERO@template <class LabWord>
@IF_ZERO@static __device__ __forceinline__ void lab_zero(LabWord* words, size_t count, size_t first, size_t stride) {
@IF_ZERO@  for (size_t i = first; i < count; i += stride) words[i] = LabWord();
@IF_ZERO@}
@IF_ZERO@
// Asked by one thread, once the step `ended` is over. It also readies the next.
static __device__ __forceinline__ bool lab_goes_on(LabChores loop, int ended) {
  const int step = ended + 1;
  bool is_over = step >= loop.steps;
@UNTIL@
  if (is_over) {
    loop.state->steps = step;
    return false;
  }
@READYING@
  return true;
}
@IF_LARGE@
@IF_LARGE@// The buffers of `zero` that are too large for one thread.
@IF_LARGE@static __device__ __forceinline__ void lab_zero_large(LabChores loop, int step) {
@IF_LARGE@  const size_t threads = blockDim.x * blockDim.y * blockDim.z;
@IF_LARGE@  const size_t thread = blockIdx.x * threads + (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
@LARGE_ZEROS@
@IF_LARGE@}
