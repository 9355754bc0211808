// Conjugate gradient, with three kernels a step. Press Compare.
// The residual is tested after every eighth step, so that steps can be queued ahead.
// It solves for the sag of a pinned membrane under a patch of weight.

// Adds one value from each thread of the block to *total.
__device__ __forceinline__ void accumulate(double* total, double value) {
  __shared__ double partial[128];
  partial[threadIdx.x] = value;
  for (int half = 64; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}

// The membrane starts flat, so the first residual is the weight.
__global__ void begin(double* r, double* d, double* norm, int side) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, x = i % side, y = i / side;
  double weight = x > side / 8 && x < side / 2 && y > side / 4 && y < side / 2;
  if (y < side) r[i] = d[i] = weight;
  accumulate(norm, weight * weight);
}

// q = A d, for the five-point stencil.
__global__ void multiply(const double* d, double* q, double* curvature, int side) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, x = i % side, y = i / side;
  double term = 0;
  if (y < side) {
    double around = (x > 0 ? d[i - 1] : 0) + (x + 1 < side ? d[i + 1] : 0) +
                    (y > 0 ? d[i - side] : 0) + (y + 1 < side ? d[i + side] : 0);
    q[i] = 4.01 * d[i] - around;
    term = q[i] * d[i];
  }
  accumulate(curvature, term);
}

__global__ void descend(double* sag, double* r, const double* d, const double* q, const double* norm,
                        const double* curvature, double* next_norm, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double length = *norm / *curvature, left = 0;
  if (i < n) {
    sag[i] += length * d[i];
    left = r[i] -= length * q[i];
  }
  accumulate(next_norm, left * left);
}

__global__ void redirect(double* d, const double* r, const double* norm, const double* next_norm, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) d[i] = r[i] + d[i] * (*next_norm / *norm);
}

// /// kernellab
// [params]
// side = 32
// n = "side * side"
//
// [buffers]
// sag = { type = "double", count = "n" }
// r = { type = "double", count = "n" }          # the residual
// d = { type = "double", count = "n" }          # the direction of the next step
// q = { type = "double", count = "n" }
// curvature = { type = "double", count = 1 }
// norm = { type = "double", count = 1 }         # of the residual, squared
// next_norm = { type = "double", count = 1 }
//
// [[setup]]
// kernel = "begin"
// grid = "(n + 127) / 128"
// block = 128
// args = ["r", "d", "norm", "side"]
//
// [loop]
// steps = 2000                                  # at most
// zero = ["curvature", "next_norm"]
// until = "next_norm < 1e-16 * n"
// every = 8
// swap = ["norm", "next_norm"]
// outputs = ["sag"]
// tolerance = 1e-5                              # atomics add in any order
//
// [[loop.launch]]
// kernel = "multiply"
// grid = "(n + 127) / 128"
// block = 128
// args = ["d", "q", "curvature", "side"]
//
// [[loop.launch]]
// kernel = "descend"
// grid = "(n + 127) / 128"
// block = 128
// args = ["sag", "r", "d", "q", "norm", "curvature", "next_norm", "n"]
//
// [[loop.launch]]
// kernel = "redirect"
// grid = "(n + 127) / 128"
// block = 128
// args = ["d", "r", "norm", "next_norm", "n"]
// ///
