// Quicksort, in which each split launches a child for either side.
// Press Trace to see the recursion as a tree.

__global__ void sort(int* keys, int n, int depth) {
  if (n <= 48 || depth == 16) {  // Too little to pay for a launch.
    for (int i = 1; i < n; ++i) {
      int key = keys[i], j = i;
      for (; j > 0 && keys[j - 1] > key; --j) keys[j] = keys[j - 1];
      keys[j] = key;
    }
    return;
  }
  int pivot = keys[n / 2], low = 0, high = n - 1;
  while (low <= high) {
    while (keys[low] < pivot) ++low;
    while (keys[high] > pivot) --high;
    if (low > high) break;
    int key = keys[low];
    keys[low++] = keys[high];
    keys[high--] = key;
  }
  // The sides share nothing, so they need no order.
  sort<<<1, 1, 0, cudaStreamFireAndForget>>>(keys, high + 1, depth + 1);
  sort<<<1, 1, 0, cudaStreamFireAndForget>>>(keys + low, n - low, depth + 1);
}

// /// kernellab
// [buffers]
// keys = { type = "int", count = 1000, init = "i * 7919 % 1000" }
//
// [[launch]]
// kernel = "sort"
// grid = 1
// block = 1
// args = ["keys", 1000, 0]
//
// [[check]]
// buffer = "keys"
// equals = "index"
// ///
