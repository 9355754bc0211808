// The Mandelbrot set, refined only where a square's border varies.
// Press Run to see the image.

constexpr int kSide = 256, kMostSteps = 48;

__device__ int escape(int x, int y) {
  float cx = x * (3.0f / kSide) - 2.125f, cy = y * (3.0f / kSide) - 1.5f;
  float zx = 0, zy = 0;
  int step = 0;
  for (; step < kMostSteps && fmaf(zx, zx, zy * zy) < 4; ++step) {
    float next = fmaf(zx, zx, fmaf(-zy, zy, cx));
    zy = fmaf(2 * zx, zy, cy);
    zx = next;
  }
  return step;
}

// With a negative `value`, each pixel is worked out.
__global__ void fill(int* image, int x0, int y0, int value) {
  int x = x0 + threadIdx.x, y = y0 + blockIdx.x;
  image[y * kSide + x] = value < 0 ? escape(x, y) : value;
}

// Each block walks the border of one square, whose side is the block's size.
__global__ void refine(int* image, int x0, int y0) {
  int side = blockDim.x, t = threadIdx.x;
  x0 += blockIdx.x * side;
  y0 += blockIdx.y * side;
  int corner = escape(x0, y0);
  bool alike = __syncthreads_and(escape(x0 + t, y0) == corner && escape(x0 + t, y0 + side - 1) == corner &&
                                 escape(x0, y0 + t) == corner && escape(x0 + side - 1, y0 + t) == corner);
  if (t != 0) return;
  if (alike || side <= 16)
    fill<<<side, side>>>(image, x0, y0, alike ? corner : -1);
  else
    refine<<<dim3(2, 2), side / 2>>>(image, x0, y0);
}

// /// kernellab
// [buffers]
// image = { type = "int", count = "256 * 256" }
// plain = { type = "int", count = "256 * 256" }
//
// [[launch]]
// kernel = "refine"
// grid = [4, 4]
// block = 64
// args = ["image", 0, 0]
//
// [[launch]]  # Every pixel by itself, to check against.
// kernel = "fill"
// grid = 256
// block = 256
// args = ["plain", 0, 0, -1]
//
// [[check]]
// buffer = "image"
// equals = "plain"
// ///
