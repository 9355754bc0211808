__global__ void child(float* a) {
  a[threadIdx.x] += 1000.0f;
}
extern "C" __global__ void parent(float* a) {
  child<<<1, 32>>>(a);
}
// /// kernellab
// [buffers]
// a = { type = "float", count = 32 }
//
// [[launch]]
// kernel = "parent"
// grid = 1
// block = 1
// args = ["a"]
// ///
