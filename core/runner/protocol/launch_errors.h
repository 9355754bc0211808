#pragma once

#include "core/base/text/finding_id.h"

namespace kernellab {

// Values of cudaError_t that the device runtime gives.
constexpr int kSuccess = 0;
constexpr int kInvalidValue = 1;
constexpr int kOutOfMemory = 2;
constexpr int kInvalidConfiguration = 9;
constexpr int kTooManyPending = 69;
constexpr int kInvalidFunction = 98;
constexpr int kInvalidHandle = 400;
constexpr int kOutOfResources = 701;

constexpr const char* kWatchdogAdvice =
    "This GPU drives a display, which ends any kernel after a few seconds. Look for an endless loop, use a "
    "smaller size, split the work over several launches, or use another GPU.";

struct ErrorText {
    int code;
    const char* name;
    const char* text;
    FindingId findingId;
};

inline constexpr ErrorText kErrorTexts[] = {
    {kSuccess, "cudaSuccess", "no error", {}},
    {kInvalidValue, "cudaErrorInvalidValue", "invalid argument", "gpu-error"_id},
    {kOutOfMemory, "cudaErrorMemoryAllocation", "out of memory", "out-of-memory"_id},
    {kInvalidConfiguration, "cudaErrorInvalidConfiguration", "invalid configuration argument",
     "invalid-launch-config"_id},
    {kTooManyPending, "cudaErrorLaunchPendingCountExceeded",
     "launch failed because launch would exceed cudaLimitDevRuntimePendingLaunchCount",
     "pending-launch-limit"_id},
    {kInvalidFunction, "cudaErrorInvalidDeviceFunction", "invalid device function",
     "kernel-not-in-module"_id},
    {kInvalidHandle, "cudaErrorInvalidResourceHandle", "invalid resource handle", "host-stream-on-device"_id},
    {kOutOfResources, "cudaErrorLaunchOutOfResources", "too many resources requested for launch",
     "too-many-resources"_id}};

constexpr ErrorText errorText(int code) {
    for (const ErrorText& known : kErrorTexts)
        if (known.code == code)
            return known;
    return {code, "cudaErrorUnknown", "unrecognized error code", "gpu-error"_id};
}

}  // namespace kernellab
