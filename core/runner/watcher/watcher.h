#pragma once

#include "core/base/text/stopwatch.h"
#include "core/runner/hosted/lab_link.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

// On a GPU a program has NVIDIA's own runtime. This library stands before it, hands it the lab's module, and
// watches.

/// NVIDIA's function of that name.
#define KL_NVIDIAS(function)                                                                                 \
    [] {                                                                                                     \
        static auto* const kFound = reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function));    \
        return kFound;                                                                                       \
    }()

namespace kernellab::hosted {

class Watcher {
public:
    /// Starts a kernel with these arguments.
    using Start = std::function<cudaError_t(void** arguments)>;

    static Watcher& get();

    /// Registers the module once the last unit has come.
    void addUnit(void (*registerAll)(void**));

    cudaError_t launch(const void* function, dim3 grid, dim3 block, void** arguments, std::size_t sharedBytes,
                       cudaStream_t stream, const Start& start);

    /// For a kernel in a graph, which cannot be traced or recorded.
    cudaError_t putInGraph(const void* function, void** arguments, const Start& start);

    /// The host has waited for the GPU, with this result.
    cudaError_t afterWait(cudaError_t result);

    /// Sends all that the GPU holds for the lab, before a reset or the exit.
    void collect();

    std::map<const void*, std::string> kernels;  // By function, and by handle.
    std::map<const void*, std::pair<std::string, std::size_t>> variables;

private:
    cudaError_t startNumbered(const std::string& kernel, void** arguments, std::uint32_t record,
                              const Start& start) const;
    void prepare();
    void suspectHostPointers(const Launch& launch);
    bool tellFault(cudaError_t result);
    void sendFailureCounts();
    GpuRecords readRecords();

    std::vector<void (*)(void**)> units_;
    bool isInUse_ = false;
    bool hasToldFault_ = false;
    GridLog hostLog_;
    std::optional<Finding> hostPointer_;
    Stopwatch sinceCounts_;
};

}  // namespace kernellab::hosted
