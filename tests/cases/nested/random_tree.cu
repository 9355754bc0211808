// A tree of launches that `seed` shapes. Each grid stirs a row, so any other order gives other numbers.
// Grids that CUDA orders share their row, and each other launch gets a row of its own.

constexpr int kWidth = 64, kBranches = 5, kDepth = 3;

__device__ unsigned mix(unsigned v) {
  v = (v + 1) * 2654435761u;
  v = (v ^ v >> 15) * 2246822519u;
  return v ^ v >> 13;
}

__device__ unsigned rank_in_grid() {
  unsigned block = blockIdx.y * gridDim.x + blockIdx.x;
  return (block * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__global__ void plain(unsigned* row, unsigned seed) {
  for (unsigned i = rank_in_grid(); i < kWidth; i += gridDim.x * gridDim.y * blockDim.x * blockDim.y)
    row[i] = row[i] * 31 + seed + blockIdx.x + 3 * threadIdx.y;
}

// Some threads leave before the barrier.
__global__ void turn(unsigned* row, unsigned count) {
  extern __shared__ unsigned tile[];
  if (threadIdx.x >= count) return;
  tile[threadIdx.x] = row[threadIdx.x];
  __syncthreads();
  row[threadIdx.x] = tile[(threadIdx.x + 1) % count] * 5 + blockDim.x;
}

__global__ void gather(unsigned* rows, int own) {
  for (int branch = 1; branch <= kBranches; ++branch)
    rows[own * kWidth + threadIdx.x] = rows[own * kWidth + threadIdx.x] * 7 + rows[(own * kBranches + branch) * kWidth + threadIdx.x];
}

__global__ void node(unsigned* rows, int own, unsigned seed, int depth, bool only_plain);

__device__ __noinline__ void launch_one(unsigned* rows, int row, unsigned seed, int depth, bool only_plain, cudaStream_t stream) {
  unsigned kind = only_plain ? 0 : mix(seed) % (depth < kDepth ? 4 : 2), count = 1 + mix(seed + 1) % 48;
  if (kind == 0) plain<<<dim3(1 + seed % 3, 1 + seed / 3 % 2), dim3(count, 1 + seed / 8 % 2), 0, stream>>>(rows + row * kWidth, seed);
  if (kind == 1) turn<<<1, count + seed % 40, 4 * count, stream>>>(rows + row * kWidth, count);
  if (kind >= 2) node<<<2, 40, 0, stream>>>(rows, row, mix(seed + 2), depth + 1, mix(seed + 3) % 3 == 0);
}

__global__ void node(unsigned* rows, int own, unsigned seed, int depth, bool only_plain) {
  const int first = own * kBranches + 1;
  // Each block's NULL stream, which different threads launch into.
  for (unsigned round = 0; round < 1 + mix(seed + blockIdx.x) % 3; ++round) {
    unsigned dice = mix(seed + 10 * round + 100 * blockIdx.x);
    if (threadIdx.x == dice % blockDim.x) launch_one(rows, first + blockIdx.x, mix(dice), depth, only_plain, 0);
    __syncthreads();
  }
  if (blockIdx.x != 0 || threadIdx.x != 1) return;
  if (mix(seed + 5) % 2) launch_one(rows, first + 2, mix(seed + 6), depth, only_plain, cudaStreamFireAndForget);
  if (mix(seed + 7) % 2) {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    for (int i = 0; i < 2; ++i) launch_one(rows, first + 3, mix(seed + 8 + i), depth, only_plain, stream);
    cudaStreamDestroy(stream);
  }
  for (unsigned i = 0; i < mix(seed + 11) % 3; ++i) launch_one(rows, first + 4, mix(seed + 12 + i), depth, only_plain, cudaStreamTailLaunch);
  gather<<<1, kWidth, 0, cudaStreamTailLaunch>>>(rows, own);
}

// /// kernellab
// [params]
// seed = 1
//
// [buffers]
// rows = { type = "unsigned", count = "800 * 64", init = "i" }
//
// [[launch]]
// kernel = "node"
// grid = 2
// block = 40
// args = ["rows", 0, "seed * 7919", 0, "seed % 4 == 0"]
// ///
