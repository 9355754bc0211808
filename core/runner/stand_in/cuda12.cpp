// The calls that a program built by CUDA 12 makes under other names, or with other parameters.

#include <cstddef>
#include <cstring>
#include <cuda_runtime_api.h>
#include <utility>

namespace kernellab::hosted {
namespace {

/// Members that stand side by side in both versions of cudaDeviceProp.
struct PropertyRun {
    std::size_t begin, end, offsetIn12;
};

#define KL_AT(member) offsetof(cudaDeviceProp, member)
constexpr PropertyRun kPropertyRuns[] = {
    {0, KL_AT(maxGridSize) + sizeof(cudaDeviceProp::maxGridSize), 0},
    {KL_AT(totalConstMem), KL_AT(multiProcessorCount), 352},
    {KL_AT(multiProcessorCount), KL_AT(integrated), 388},
    {KL_AT(integrated), KL_AT(maxTexture1D), 396},
    {KL_AT(concurrentKernels), KL_AT(memoryBusWidth), 576},
    {KL_AT(memoryBusWidth), KL_AT(localL1CacheSupported) + sizeof(int), 612},
    {KL_AT(sharedMemPerMultiprocessor), KL_AT(pageableMemoryAccess), 640},
    {KL_AT(pageableMemoryAccess), KL_AT(cooperativeLaunch) + sizeof(int), 672},
    {KL_AT(sharedMemPerBlockOptin), KL_AT(deviceNumaConfig), 696}};
#undef KL_AT

constexpr std::pair<cudaDeviceAttr, std::size_t> kDroppedProperties[] = {
    {cudaDevAttrClockRate, 348}, {cudaDevAttrGpuOverlap, 384}, {cudaDevAttrMemoryClockRate, 608}};

constexpr std::size_t kPropertyBytesIn12 = 1032;

}  // namespace

}  // namespace kernellab::hosted

// NOLINTBEGIN(bugprone-reserved-identifier)
using namespace kernellab::hosted;

extern "C" {

cudaError_t cudaGetDeviceProperties_v2(char* properties, int device) {
    cudaDeviceProp all{};
    if (const cudaError_t result = cudaGetDeviceProperties(properties ? &all : nullptr, device);
        result != cudaSuccess || !properties)
        return result;
    std::memset(properties, 0, kPropertyBytesIn12);
    for (const PropertyRun& run : kPropertyRuns)
        std::memcpy(properties + run.offsetIn12, reinterpret_cast<const char*>(&all) + run.begin,
                    run.end - run.begin);
    for (const auto& [attribute, offset] : kDroppedProperties)
        cudaDeviceGetAttribute(reinterpret_cast<int*>(properties + offset), attribute, device);
    return cudaSuccess;
}

cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                        unsigned long long* id, cudaGraph_t* graph,
                                        const cudaGraphNode_t** last, size_t* count) {
    return cudaStreamGetCaptureInfo(stream, status, id, graph, last, nullptr, count);
}

// The link sends these here.

cudaError_t __wrap_cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                    size_t count, cudaGraphNodeParams* given) {
    return cudaGraphAddNode(node, graph, after, nullptr, count, given);
}

cudaError_t __wrap_cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                            const cudaGraphNode_t* to, size_t count) {
    return cudaGraphAddDependencies(graph, from, to, nullptr, count);
}

cudaError_t __wrap_cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* last,
                                                       size_t count, unsigned flags) {
    return cudaStreamUpdateCaptureDependencies(stream, last, nullptr, count, flags);
}
}
// NOLINTEND(bugprone-reserved-identifier)
