#include "core/base/os/system.h"
#include "core/runner/stand_in/work.h"

namespace kernellab::hosted {
namespace {

using MemoryKind = cpu::Allocation::Kind;

cudaError_t allocateMemory(void** pointer, std::size_t bytes, MemoryKind kind) {
    return call([&](Runtime& runtime) {
        if (!pointer || bytes == 0)
            return give(pointer, nullptr);
        cpu::Memory& memory = runtime.machine().memory;
        const cpu::Address address =
            kind == MemoryKind::Device ? memory.allocate(kind, bytes) : memory.allocateOnHost(kind, bytes);
        *pointer = pointerTo(address);
        LabLink::get().allocations.add(*pointer, bytes, kind == MemoryKind::Device);
        return told("An allocation", address != 0 ? cudaSuccess : cudaErrorMemoryAllocation);
    });
}

cudaError_t releaseMemory(Runtime& runtime, void* pointer, std::initializer_list<MemoryKind> kinds) {
    if (!pointer)
        return cudaSuccess;
    cpu::Memory& memory = runtime.machine().memory;
    const cpu::Allocation* allocation = memory.find(addressOf(pointer));
    if (!allocation || !allocation->bytes || allocation->base != addressOf(pointer) ||
        std::ranges::count(kinds, allocation->kind) == 0)
        return cudaErrorInvalidValue;
    memory.release(addressOf(pointer));
    LabLink::get().allocations.remove(pointer);
    return cudaSuccess;
}

cudaError_t waitAndRelease(void* pointer, std::initializer_list<MemoryKind> kinds) {
    return call([&](Runtime& runtime) {
        const cudaError_t waited = pointer ? waitOutsideCapture(runtime) : cudaSuccess;
        return waited != cudaSuccess ? waited : releaseMemory(runtime, pointer, kinds);
    });
}

/// Null unless it is live.
const cpu::Allocation* allocationAt(Runtime& runtime, const void* pointer) {
    cpu::Memory& memory = runtime.machine().memory;
    return memory.translate(addressOf(pointer), 1) ? memory.find(addressOf(pointer)) : nullptr;
}

cudaMemoryType memoryTypeOf(const cpu::Allocation* allocation) {
    if (!allocation)
        return cudaMemoryTypeUnregistered;
    if (allocation->kind == MemoryKind::Pinned || allocation->kind == MemoryKind::Registered)
        return cudaMemoryTypeHost;
    return cpu::isHostAddress(allocation->base) ? cudaMemoryTypeManaged : cudaMemoryTypeDevice;
}

constexpr std::size_t kPitchAlignment = 512;

}  // namespace
}  // namespace kernellab::hosted

struct CUmemPoolHandle_st {};

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)
using namespace kernellab;
using namespace kernellab::hosted;

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
    return allocateMemory(pointer, bytes, MemoryKind::Device);
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned /*flags*/) {
    return allocateMemory(pointer, bytes, MemoryKind::Managed);
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
    return allocateMemory(pointer, bytes, MemoryKind::Pinned);
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned /*flags*/) {
    return cudaMallocHost(pointer, bytes);
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t /*stream*/) {
    return cudaMalloc(pointer, bytes);
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t /*pool*/,
                                    cudaStream_t /*stream*/) {
    return cudaMalloc(pointer, bytes);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
    *pitch = alignUp(width, kPitchAlignment);
    return cudaMalloc(pointer, *pitch * height);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitched, cudaExtent extent) {
    pitched->xsize = extent.width;
    pitched->ysize = extent.height;
    return cudaMallocPitch(&pitched->ptr, &pitched->pitch, extent.width, extent.height * extent.depth);
}

cudaError_t cudaFree(void* pointer) {
    return waitAndRelease(pointer, {MemoryKind::Device, MemoryKind::Managed});
}

cudaError_t cudaFreeHost(void* pointer) {
    return waitAndRelease(pointer, {MemoryKind::Pinned});
}

cudaError_t cudaHostUnregister(void* pointer) {
    return waitAndRelease(pointer, {MemoryKind::Registered});
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    // A graph's allocations keep their addresses from one launch to the next.
    if (cudaStreamCaptureStatus status{};
        cudaStreamIsCapturing(stream, &status) == cudaSuccess && status != cudaStreamCaptureStatusNone)
        return cudaSuccess;
    return call([&](Runtime& runtime) { return releaseMemory(runtime, pointer, {MemoryKind::Device}); });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned /*flags*/) {
    return call([&](Runtime& runtime) {
        if (!pointer || bytes == 0 || !cpu::isHostAddress(addressOf(pointer)))
            return cudaErrorInvalidValue;
        if (allocationAt(runtime, pointer))
            return cudaErrorHostMemoryAlreadyRegistered;
        runtime.machine().memory.adopt(pointer, bytes);
        LabLink::get().allocations.add(pointer, bytes, false);
        return cudaSuccess;
    });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    return call([&](Runtime& runtime) {
        cudaPointerAttributes known{};
        known.type = memoryTypeOf(allocationAt(runtime, pointer));
        known.device = known.type == cudaMemoryTypeUnregistered ? cudaInvalidDeviceId : 0;
        known.devicePointer = known.type == cudaMemoryTypeUnregistered ? nullptr : const_cast<void*>(pointer);
        known.hostPointer = known.type == cudaMemoryTypeDevice ? nullptr : const_cast<void*>(pointer);
        return give(attributes, known);
    });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
    static const std::uint64_t kTotal = availableMemoryBytes();
    answerWith(total, kTotal);
    return answerWith(free, std::min(kTotal, availableMemoryBytes()));
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int /*device*/) {
    static CUmemPoolHandle_st only;
    return answerWith(pool, &only);
}

cudaError_t cudaHostGetDevicePointer(void** onDevice, void* onHost, unsigned /*flags*/) {
    return call([&](Runtime& runtime) {
        return memoryTypeOf(allocationAt(runtime, onHost)) == cudaMemoryTypeHost ? give(onDevice, onHost)
                                                                                 : cudaErrorInvalidValue;
    });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
    return cudaDeviceGetDefaultMemPool(pool, device);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* /*properties*/) {
    return cudaDeviceGetDefaultMemPool(pool, 0);
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t /*pool*/) {
    return accept();
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t /*pool*/, size_t /*bytes*/) {
    return accept();
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/, void* /*value*/) {
    return accept();
}

cudaError_t cudaMemPrefetchAsync(const void* /*pointer*/, size_t /*bytes*/, cudaMemLocation /*to*/,
                                 unsigned /*flags*/, cudaStream_t /*stream*/) {
    return accept();
}

cudaError_t cudaMemAdvise(const void* /*pointer*/, size_t /*bytes*/, cudaMemoryAdvise /*advice*/,
                          cudaMemLocation /*where*/) {
    return accept();
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t /*stream*/, void* /*pointer*/, size_t /*bytes*/,
                                     unsigned /*flags*/) {
    return accept();
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)
