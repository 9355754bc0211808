#pragma once

#include "core/runner/protocol/work.h"

#include <cuda.h>
#include <cudaTypedefs.h>
#include <set>

namespace kernellab {

// Each function with the version of its typedef, which is the version to ask cuGetProcAddress for.
// clang-format off
#define KL_DRIVER_FUNCTIONS(X) \
    X(Init, 2000) X(DriverGetVersion, 2020) X(GetErrorName, 6000) X(GetErrorString, 6000) \
    X(DeviceGet, 2000) X(DeviceGetName, 2000) X(DeviceGetAttribute, 2000) X(DeviceTotalMem, 3020) \
    X(DevicePrimaryCtxRetain, 7000) X(DevicePrimaryCtxRelease, 11000) X(CtxSetCurrent, 4000) \
    X(CtxSetLimit, 3010) X(CtxSynchronize, 2000) X(StreamCreate, 2000) X(StreamSynchronize, 2000) \
    X(EventCreate, 2000) X(EventRecord, 2000) X(EventSynchronize, 2000) X(EventElapsedTime, 2000) \
    X(ModuleLoadData, 2000) X(ModuleUnload, 2000) X(ModuleGetFunction, 2000) X(ModuleGetGlobal, 3020) \
    X(FuncSetAttribute, 9000) X(FuncGetAttribute, 2020) X(LaunchKernel, 4000) \
    X(MemAlloc, 3020) X(MemFree, 3020) X(MemGetInfo, 3020) X(MemsetD8Async, 3020) \
    X(MemcpyHtoDAsync, 3020) X(MemcpyDtoHAsync, 3020) X(MemcpyDtoDAsync, 3020) \
    X(EventDestroy, 4000) X(MemHostAlloc, 2020) X(MemFreeHost, 2000)

// Where the driver lacks one of these, it answers CUDA_ERROR_NOT_SUPPORTED, and only what uses it fails.
#define KL_OPTIONAL_DRIVER_FUNCTIONS(X) \
    X(DeviceGetCount, 2000) X(DeviceGetPCIBusId, 4010) X(DeviceGetUuid, 11040) X(LaunchKernelEx, 11060) \
    X(LaunchCooperativeKernel, 9000) X(OccupancyMaxActiveBlocksPerMultiprocessor, 6050) \
    X(GraphCreate, 10000) X(GraphDestroy, 10000) X(GraphExecDestroy, 10000) X(GraphLaunch, 10000) \
    X(GraphInstantiateWithFlags, 11040) X(GraphUpload, 11010) X(StreamBeginCapture, 10010) \
    X(StreamEndCapture, 10000) X(GraphAddNode, 12030) X(GraphConditionalHandleCreate, 12030) \
    X(StreamBeginCaptureToGraph, 12030)
// clang-format on

/// The driver API, opened at run time so that the runner starts on machines without it.
struct Driver {
#define KL_DECLARE(name, version)                                                                            \
    PFN_cu##name##_v##version name = nullptr;  // NOLINT(bugprone-macro-parentheses)
    KL_DRIVER_FUNCTIONS(KL_DECLARE)
    KL_OPTIONAL_DRIVER_FUNCTIONS(KL_DECLARE)
#undef KL_DECLARE

    int version = 0;               // Of CUDA, as in 12040.
    std::set<std::string> lacked;  // "GraphAddNode"

    /// "CUDA_ERROR_NOT_FOUND (named symbol not found)"
    std::string describe(CUresult result) const;
};

/// Looks up the functions, and starts nothing.
Result<Driver> bindDriver(const std::string& libraryPath);

/// Loads and initialises the driver once. Fails with `no-driver`.
const Result<Driver>& cudaDriver();

/// The visible ones. Fails if there is none.
Result<std::vector<DeviceInfo>> describeGpus();

}  // namespace kernellab
