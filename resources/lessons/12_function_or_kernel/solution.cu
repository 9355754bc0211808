__device__ void answer(int* out) { *out = 42; }

__global__ void ask(int* out) { answer(out); }

// /// kernellab
// [buffers]
// out = { type = "int", count = 1 }
//
// [[launch]]
// kernel = "ask"
// grid = 1
// block = 1
// args = ["out"]
// ///
