// Jacobi steps until a heated plate settles. Press Compare.
// The host must read the residual back after each step.
// The loops on the GPU read it where it is.

// One Jacobi step for the heat in a plate whose edge is held.
__global__ void relax(const float* from, float* to, float* residual, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= side - 1 || y >= side - 1) return;
  int i = y * side + x;
  float next = 0.25f * (from[i - 1] + from[i + 1] + from[i - side] + from[i + side]);
  to[i] = next;
  // Floats that are not negative order as their bits do.
  atomicMax((int*)residual, __float_as_int(fabsf(next - from[i])));
}

// /// kernellab
// [params]
// side = 64
//
// [buffers]
// a = { type = "float", count = "side * side", init = "i < side ? 100 : 0" }
// b = { type = "float", count = "side * side", init = "i < side ? 100 : 0" }
// residual = { type = "float", count = 1 }
//
// [loop]
// kernel = "relax"
// grid = ["(side + 15) / 16", "(side + 15) / 16"]
// block = [16, 16]
// args = ["a", "b", "residual", "side"]
// swap = ["a", "b"]
// until = "residual < 0.02"    # it is set to 0 between steps
// steps = 10000                # at most
//
// [[check]]  # The last step changed no cell by 1 %.
// buffer = "a"
// equals = "b"
// tolerance = 0.01
// ///
