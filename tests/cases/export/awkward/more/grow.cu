__global__ void grow(int* a, int by) { a[threadIdx.x] += by; }
