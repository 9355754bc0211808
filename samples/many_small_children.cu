// Each thread launches a small child for its own list. Compare merges the launches.

__device__ int length_of(int list, int longest) { return 1 + longest / (1 + list * 37 % 101); }

__device__ int entry(int list, int i) { return (list + 3 * i) % 7; }

__global__ void add_list(int* totals, int list, int length) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < length) atomicAdd(&totals[list], entry(list, i));
}

__global__ void add_lists(int* totals, int lists, int longest) {
  int list = blockIdx.x * blockDim.x + threadIdx.x;
  if (list >= lists) return;
  int length = length_of(list, longest);
  add_list<<<(length + 63) / 64, 64>>>(totals, list, length);
}

// With --set lists=8 --set longest=1000,100000,10000000, the sweep shows where children begin to pay.
__global__ void add_lists_alone(int* totals, int lists, int longest) {
  int list = blockIdx.x * blockDim.x + threadIdx.x;
  if (list >= lists) return;
  int total = 0;
  for (int i = 0; i < length_of(list, longest); ++i) total += entry(list, i);
  totals[list] = total;
}

// /// kernellab
// [params]
// lists = 2000
// longest = 2000
//
// [limits]
// pending_launches = "lists + 2048"
//
// [buffers]
// totals = { type = "int", count = "lists" }
//
// [[launch]]
// kernel = "add_lists"
// grid = "(lists + 63) / 64"
// block = 64
// args = ["totals", "lists", "longest"]
//
// [[variant]]
// name = "no children"
//
// [[variant.launch]]
// kernel = "add_lists_alone"
// grid = "(lists + 63) / 64"
// block = 64
// args = ["totals", "lists", "longest"]
// ///
