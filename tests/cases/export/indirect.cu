// Its output depends on a variable, on a pointer inside a buffer, and on C's arithmetic over the step.
struct View {
  int* cells;
  int bias;
};
__constant__ int weights[3] = {1, 1, 1};

__global__ void mix(const View* view, int phase) {
  int& cell = view->cells[threadIdx.x];
  cell = (cell * weights[threadIdx.x % 3] + view->bias + phase) % 1000;
}

// /// kernellab
// [buffers]
// a = { type = "int", count = 32, init = "index" }
// view = { type = "View", init = [{ cells = "a", bias = 7 }] }
//
// [variables]
// weights = { set = { 1 = 5 } }
//
// [loop]
// kernel = "mix"
// grid = 1
// block = 32
// args = ["view", "(step - 4) / 3 % 2"]
// steps = 9
// ///
