#pragma once

#include "core/runner/protocol/debug.h"

#include <functional>

namespace kernellab {

/// A device that can pause in the middle of a kernel.
class Debuggee {
public:
    /// Returns once aim() has been called again, or with false to give the run up.
    using Pause = std::function<bool(DebugNews, GridLog)>;
    /// Called between lines, often, if the goal keeps checkpoints. May call aim(), or give the run up with
    /// false.
    using Pass = std::function<bool(std::uint64_t moment)>;

    virtual ~Debuggee() = default;

    /// `buffers` are the addresses of those that watches name.
    virtual void begin(std::vector<std::uint64_t> buffers, Pause pause, Pass pass) = 0;
    virtual Status aim(DebugGoal goal) = 0;
    virtual DebugNews end() = 0;
};

}  // namespace kernellab
