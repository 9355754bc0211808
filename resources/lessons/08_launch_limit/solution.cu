__global__ void count(int* out) { atomicAdd(out, 1); }

__global__ void parent(int* out) {
  count<<<16, 256, 0, cudaStreamTailLaunch>>>(out);
}

// /// kernellab
// [buffers]
// out = { type = "int", count = 1 }
//
// [[launch]]
// kernel = "parent"
// grid = 1
// block = 1
// args = ["out"]
// ///
