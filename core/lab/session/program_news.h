#pragma once

#include "core/experiment/trace/instrument.h"
#include "core/runner/protocol/hosted.h"

namespace kernellab {

/// Gathers what the lab's library tells from inside a user's program.
class ProgramNews {
public:
    /// `watched` is null unless the program has the lab's additions for a GPU.
    explicit ProgramNews(const Instrumented* watched) : watched_(watched) {}

    void take(std::string_view bytes);

    /// Adds the launches that failed on a GPU, and turns the host's stacks into lines.
    void finish(const fs::path& executable, const Program& program);

    Findings findings;
    std::optional<Finding> standing;
    GridLog log;
    std::optional<Recording> recording;

private:
    void add(HostNews news);
    void addLog(GridLog more);

    const Instrumented* watched_;
    std::string received_;
    Bytes failureCounts_;
    Limits limits_;
};

}  // namespace kernellab
