// A whole program with what trips an export: names that ours have too, a struct, a template and a static kernel.
#include <cuda_fp16.h>

#include "launch.h"

#define steps 3
#define state 4

__global__ void grow(int* a, int by);
static __device__ float total = 2;

namespace {
template <class T>
__global__ void parent(T* a, Job job, __half scale, float4 shift) {
  a[threadIdx.x] += job.by * job.to[threadIdx.x] + int(scale * __half(4)) + shift.z + BONUS + LIMIT(3);
  if (threadIdx.x == 0) total += sinf(job.weight);
}
}  // namespace

static __global__ void check(unsigned* stream, Job* jobs, unsigned mask) { *stream ^= mask + jobs[1].by; }

void from_another_library();

int main() {
  from_another_library();
  return steps + state;
}

// /// kernellab
// sources = ["more/grow.cu"]
// include = ["include"]
// define = ["BONUS=5", "LIMIT(x)=(x + 1)"]
//
// [params]
// steps = 7
// lambda = 0.5
// n = "2 * steps + 2"
//
// [buffers]
// a = { type = "int", count = "n", init = "(i - 9) / 2 % 3 + (i > 4 && i < 9)", set = { "n / 2" = "steps" } }
// b = { type = "int", count = "n", init = "random" }
// stream = { type = "unsigned", init = { file = "seed.csv" } }
// points = { type = "float2", count = 3, init = "random" }
// halves = { type = "half", count = 3, init = "i * lambda" }
// jobs = { type = "Job", init = [{ by = 1 }, { by = "steps", to = "a" }] }
// wide = { type = "double", count = 100, init = 1 }
//
// [variables]
// total = {}
//
// [limits]
// pending_launches = 4096
//
// [[setup]]
// kernel = "grow"
// grid = 1
// block = "n"
// args = ["b", 2]
//
// [loop]
// steps = "steps"
// swap = ["a", "b"]
// zero = "wide"
//
// [[loop.launch]]
// kernel = "parent<int>"
// grid = 1
// block = "n"
// args = ["a", { by = "step - 2", to = "b", weight = "lambda * step" }, "lambda", [1, 2, 3, 4]]
//
// [[loop.launch]]
// kernel = "check"
// grid = 1
// block = 1
// args = ["stream", "jobs", -2]
// ///
