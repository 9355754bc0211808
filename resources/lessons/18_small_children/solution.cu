__global__ void sum_row(const int* row, int length, int* sum) {
  if (threadIdx.x < length) atomicAdd(sum, row[threadIdx.x]);
}

__global__ void sum_rows(const int* values, int* sums, int rows) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r < rows) sum_row<<<1, 32>>>(values + 16 * r, r % 16 + 1, sums + r);
}

__global__ void sum_rows_flat(const int* values, int* sums, int rows) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= rows) return;
  int sum = 0;
  for (int i = 0; i < r % 16 + 1; ++i) sum += values[16 * r + i];
  sums[r] = sum;
}

// /// kernellab
// [params]
// rows = 1000
//
// [buffers]
// values = { type = "int", count = "16 * rows", init = "i / 16 + i % 16" }
// sums = { type = "int", count = "rows" }
//
// [[launch]]
// kernel = "sum_rows"
// grid = "(rows + 63) / 64"
// block = 64
// args = ["values", "sums", "rows"]
//
// [[variant]]
// name = "flat"
//
// [[variant.launch]]
// kernel = "sum_rows_flat"
// grid = "(rows + 63) / 64"
// block = 64
// args = ["values", "sums", "rows"]
// ///
