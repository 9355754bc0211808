__device__ void answer(int* out) { *out = 42; }

// /// kernellab
// [buffers]
// out = { type = "int", count = 1 }
//
// [[launch]]
// kernel = "answer"
// grid = 1
// block = 1
// args = ["out"]
// ///
