// Who should run the loop, the host or the GPU? Press Compare.
// Change a constant, and the PTX, SASS and symbols follow.

constexpr float kCentre = 0.5f;
constexpr float kSide = 0.25f;

// One step: each cell of a ring blends with its neighbours.
__global__ void smooth(const float* from, float* to, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float left = from[i == 0 ? n - 1 : i - 1];
  float right = from[i == n - 1 ? 0 : i + 1];
  to[i] = kSide * left + kCentre * from[i] + kSide * right + 1;
}

// The loop on the GPU. Launches of one thread run in order.
__global__ void parent(float* a, float* b, int n, int steps) {
  for (int step = 0; step < steps; ++step) {
    smooth<<<(n + 255) / 256, 256>>>(a, b, n);
    float* old = a;
    a = b;
    b = old;
  }
}

// /// kernellab
// [params]
// n = 4096
// steps = 1000
//
// [buffers]
// a = { type = "float", count = "n", init = "random" }
// b = { type = "float", count = "n" }
//
// [[launch]]              # what Run does
// kernel = "parent"
// grid = 1
// block = 1
// args = ["a", "b", "n", "steps"]
//
// [loop]                  # what Compare repeats
// kernel = "smooth"
// grid = "(n + 255) / 256"
// block = 256
// args = ["a", "b", "n"]
// swap = ["a", "b"]
// steps = "steps"
// ///
