#pragma once

#include "core/base/text/result.h"
#include "core/runner/device/timer.h"
#include "core/runner/protocol/work.h"

#include <functional>
#include <memory>
#include <span>

namespace kernellab {

using DeviceAddress = std::uint64_t;
using KernelHandle = void*;

/// A launch whose kernel has been looked up, and whose pointers have been filled in.
struct BoundLaunch {
    const Launch* launch = nullptr;
    KernelHandle kernel = nullptr;
    Dim3 grid{};
    Bytes parameters;
    std::vector<void*> arguments;  // Into `parameters`, so a BoundLaunch is moved and never copied.
};

/// What these functions launch is recorded, not run.
struct GraphRecipe {
    /// Optional. Repeats until a kernel sets the condition with that handle to 0.
    std::function<Status(std::uint64_t condition)> whileBody;
    std::function<Status()> rest;
};

/// Must go before the stream that built it.
class Graph {
public:
    virtual ~Graph() = default;
    virtual Status launch() = 0;
};

/// Work that a device does in order. Launches, zero() and write() may return before they are done.
class Stream {
public:
    virtual ~Stream() = default;

    virtual Status zero(DeviceAddress to, std::uint64_t bytes) = 0;
    virtual Status write(DeviceAddress to, ByteView bytes) = 0;
    virtual Status read(DeviceAddress from, std::span<std::uint8_t> bytes) = 0;
    virtual Status copy(DeviceAddress to, DeviceAddress from, std::uint64_t bytes) = 0;

    virtual Status launch(BoundLaunch& launch) = 0;
    virtual Result<std::unique_ptr<Graph>> buildGraph(const GraphRecipe& recipe) = 0;
    virtual Status synchronize() = 0;
    /// Waits, and then gives the start of a buffer on the host.
    virtual Result<ByteView> await(DeviceAddress onHost, std::uint64_t bytes) = 0;

    /// Null on a device that has no real times.
    virtual Timer* timer() { return nullptr; }
};

}  // namespace kernellab
