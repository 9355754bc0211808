#pragma once

#include "core/base/os/process_copy.h"
#include "core/base/text/stopwatch.h"
#include "core/runner/protocol/messages.h"

namespace kernellab {

/// Moments that a debugged run can go back to without a replay from its start. Each is a process that waits
/// while a copy of it goes on. The first is the runner that the lab started.
class Checkpoints {
public:
    bool exist() const { return process_.isCopy(); }

    // The time of a pause does not count.
    void notePause() { msBeforePause_ += sinceLast_.ms(); }
    void noteMove() { sinceMove_ = sinceLast_ = {}; }

    bool isDue(std::uint64_t moment) const;

    /// Makes one. Gives nothing to the run that goes on, and later the request that comes back to this
    /// moment.
    std::optional<protocol::Request> make(std::uint64_t moment);

    /// Does not return if the request is for a checkpoint: it goes back in the run, or gives the run up.
    void divert(const protocol::Request& request) const;

private:
    ProcessCopy process_;
    int count_ = 0;
    double msBeforePause_ = 0;
    Stopwatch sinceMove_, sinceLast_;
};

}  // namespace kernellab
