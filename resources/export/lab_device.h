// Helpers for the loop's kernels.
#ifndef LAB_DEVICE_H
#define LAB_DEVICE_H

#ifdef __CUDACC__
#define LAB_ANYWHERE __host__ __device__ inline
#else
#define LAB_ANYWHERE inline
#endif

namespace lab {

// What a loop's kernels tell each other and the host. It starts as zeros.
struct State {
    int steps;         // How many ran, once `until` or the last step has ended the loop.
    int error;         // Of a device launch, of which the host would never hear.
    int first;         // The step with which the body of a WHILE node begins.
    unsigned arrived;  // At the grid barriers so far.

    LAB_ANYWHERE bool end_after(long long step) { return steps = int(step + 1), false; }
    LAB_ANYWHERE void note(int status) {
        if (status != 0)
            error = status;
    }
};

template <class T>
LAB_ANYWHERE void swap(T& a, T& b) {
    T old = a;
    a = b;
    b = old;
}

// Each name takes the storage of the next, and the last that of the first.
template <class T>
LAB_ANYWHERE void rotate(T&) {}
template <class T, class... More>
LAB_ANYWHERE void rotate(T& a, T& b, More&... more) {
    lab::swap(a, b);
    lab::rotate(b, more...);
}

LAB_ANYWHERE bool has_blocks(dim3 grid) {
    return grid.x > 0 && grid.y > 0 && grid.z > 0;
}

template <class T>
LAB_ANYWHERE T zeroed() {
    T value{};
    memset(&value, 0, sizeof value);
    return value;
}
template <class T, class Value>
LAB_ANYWHERE void assign(T& field, Value value) {
    field = (T)value;
}

#ifdef __CUDACC__
__device__ inline void clear(void* buffer, long long bytes, long long first = 0, long long stride = 1) {
    const long long words = (unsigned long long)buffer % 16 == 0 ? bytes / 16 : 0;
    for (long long i = first; i < words; i += stride)
        ((int4*)buffer)[i] = int4();
    for (long long i = 16 * words + first; i < bytes; i += stride)
        ((char*)buffer)[i] = 0;
}

// Called by every thread of a grid.
__device__ inline void clear_together(void* buffer, long long bytes) {
    const long long threads = blockDim.x * blockDim.y * blockDim.z;
    const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    clear(buffer, bytes, blockIdx.x * threads + thread, gridDim.x * threads);
}

// The threads of a cooperative launch.
struct WholeGrid {
    State* state;
    unsigned expected;

    __device__ bool is_first() const { return (blockIdx.x | threadIdx.x | threadIdx.y | threadIdx.z) == 0; }

    __device__ void sync() {
        expected += gridDim.x;
        __syncthreads();
        if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) {
            unsigned seen;
#if __CUDA_ARCH__ >= 700
            asm volatile("atom.release.gpu.add.u32 %0, [%1], 1;"
                         : "=r"(seen)
                         : "l"(&state->arrived)
                         : "memory");
            // Each acquire empties the L1 cache under the blocks that still work, so only the last look is
            // one.
            for (++seen; (int)(seen - expected) < 0;)
                seen = *(volatile unsigned*)&state->arrived;
            asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(&state->arrived) : "memory");
#else
            __threadfence();
            for (seen = atomicAdd(&state->arrived, 1) + 1; (int)(seen - expected) < 0;)
                seen = *(volatile unsigned*)&state->arrived;
            __threadfence();
#endif
        }
        __syncthreads();
    }
};

// Goes through the blocks of a launch that fall to this resident block. The launch's grid has `kAxes`.
// With `kReshaped`, the resident block is one row of threads.
template <int kAxes, bool kReshaped>
struct Turn {
    dim3 grid, size;
    uint3 thread;
    unsigned rank;

    __device__ Turn(dim3 blocks, dim3 threads)
        : grid(blocks), size(threads), thread(threadIdx), rank(blockIdx.x - gridDim.x) {
        if (kReshaped)
            thread = {thread.x % size.x, thread.x / size.x % size.y, thread.x / size.x / size.y};
    }
    __device__ bool next() { return (rank += gridDim.x) < grid.x * grid.y * grid.z; }
    __device__ uint3 index() const {
        if (kAxes == 1)
            return {rank, 0, 0};
        if (kAxes == 2)
            return {rank % grid.x, rank / grid.x, 0};
        return {rank % grid.x, rank / grid.x % grid.y, rank / grid.x / grid.y};
    }
};
#endif

}  // namespace lab

#endif
