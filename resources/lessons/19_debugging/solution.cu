constexpr int kWidth = 8;

__global__ void add_row(const int* row, int* sum) {
  int value = row[threadIdx.x];
  atomicAdd(sum, value);
}

__global__ void add_rows(const int* values, int* sums) {
  int r = threadIdx.x;
  int first = r * kWidth;
  add_row<<<1, kWidth>>>(values + first, sums + r);
}

// /// kernellab
// [params]
// rows = 4
//
// [buffers]
// values = { type = "int", count = "8 * rows", init = "i" }
// sums = { type = "int", count = "rows" }
//
// [[launch]]
// kernel = "add_rows"
// grid = 1
// block = "rows"
// args = ["values", "sums"]
// ///
