// A quadtree that splits only where the points are dense.
// Press Run: `image` shows how deep each cell went.

constexpr int kSide = 128, kMostPoints = 12;

__global__ void paint(int* image, int x0, int y0, int depth) {
  image[(y0 + blockIdx.x) * kSide + x0 + threadIdx.x] = depth;
}

// One block counts the points of one square.
__global__ void split(const int2* points, int n, int* image, int* filed, int x0, int y0, int side, int depth) {
  __shared__ int inside;
  if (threadIdx.x == 0) inside = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    int x = points[i].x - x0, y = points[i].y - y0;
    if (x >= 0 && x < side && y >= 0 && y < side) atomicAdd(&inside, 1);
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  if (inside <= kMostPoints || side == 2) {
    atomicAdd(filed, inside);
    paint<<<side, side>>>(image, x0, y0, depth);
    return;
  }
  int half = side / 2;
  for (int q = 0; q < 4; ++q)
    split<<<1, 64, 0, cudaStreamFireAndForget>>>(points, n, image, filed, x0 + q % 2 * half, y0 + q / 2 * half, half, depth + 1);
}

// /// kernellab
// [params]
// n = 600
//
// [buffers]
// image = { type = "int", count = "128 * 128" }
// points = { type = "int2", count = "n", init = { x = "64 + i / 10.0 * cos(i / 40.0)", y = "64 + i / 10.0 * sin(i / 40.0)" } }
// filed = { type = "int", count = 1 }
//
// [[launch]]
// kernel = "split"
// grid = 1
// block = 64
// args = ["points", "n", "image", "filed", 0, 0, 128, 0]
//
// [[check]]  # Every point is in exactly one leaf.
// buffer = "filed"
// sum = "n"
// ///
