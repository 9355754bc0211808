// What runs when? Press Run and read the Output pane.
#include <cstdio>

__global__ void child(int* squares, int k) {
  squares[k] = k * k;
  printf("child %d\n", k);
}

// A tail launch starts when its parent and all the parent's
// other children are done, so it sees what they wrote.
__global__ void report(const int* squares, int n) {
  int sum = 0;
  for (int k = 0; k < n; ++k) sum += squares[k];
  printf("tail launch: the squares add up to %d\n", sum);
}

__global__ void parent(int* squares, int n) {
  printf("parent\n");
  report<<<1, 1, 0, cudaStreamTailLaunch>>>(squares, n);
  for (int k = 0; k < n; ++k) child<<<1, 1>>>(squares, k);
}

// /// kernellab
// [params]
// n = 4
//
// [buffers]
// squares = { type = "int", count = "n" }
//
// [[launch]]
// kernel = "parent"
// grid = 1
// block = 1
// args = ["squares", "n"]
// ///
