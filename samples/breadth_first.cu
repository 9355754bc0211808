// Breadth-first search, in which each level launches the next.
// Each is sized to its frontier, and the host never learns how many there are.

constexpr int kSide = 48;

// One thread for each cell of the frontier, which is queue[first] to queue[end - 1].
__global__ void visit(int* distance, int* queue, int* queued, int first, int end, int level) {
  int i = first + blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= end) return;
  for (int way = 0; way < 4; ++way) {
    int x = queue[i] % kSide + (way == 0) - (way == 1), y = queue[i] / kSide + (way == 2) - (way == 3);
    if (x >= 0 && x < kSide && y >= 0 && y < kSide && atomicCAS(&distance[y * kSide + x], -1, level) == -1)
      queue[atomicAdd(queued, 1)] = y * kSide + x;
  }
}

__global__ void search(int* distance, int* queue, int* queued, int first, int level) {
  int end = *queued;
  if (end == first) return;
  visit<<<(end - first + 31) / 32, 32>>>(distance, queue, queued, first, end, level);
  // Only a tail launch sees what visit has queued.
  search<<<1, 1, 0, cudaStreamTailLaunch>>>(distance, queue, queued, end, level + 1);
}

// /// kernellab
// [buffers]
// distance = { type = "int", count = "48 * 48", init = -1, set = { 0 = 0 } }
// queue = { type = "int", count = "48 * 48" }
// queued = { type = "int", count = 1, init = 1 }
//
// [[launch]]
// kernel = "search"
// grid = 1
// block = 1
// args = ["distance", "queue", "queued", 0, 1]
//
// [[check]]
// buffer = "distance"
// equals = "i % 48 + i / 48"
// ///
