#pragma once

#include "core/lab/session/build.h"
#include "core/lab/session/session.h"

namespace kernellab {

struct RunOptions {
    DeviceChoice device = DeviceChoice::Auto;
    double timeoutSeconds = 10;
    double measureSeconds = 1;                   // How long Compare goes on sampling a noisy result.
    std::vector<std::string> print{};            // Buffers whose values the report should hold.
    std::map<std::string, std::string> write{};  // Files to save buffers in, by buffer.
    Order order{};
    std::function<void(const Comparison&)> onPartial{};  // Told of results as they come, on the job's thread.
    std::string remote{};                                // For Session::connectTo.
};

/// Runs the [[launch]] list, or the [loop] of a file that has none. Like every job, it runs [[setup]] first.
RunReport runLaunches(Session& session, const Build& build, const RunOptions& options,
                      const Control& control = {});

/// The same, and records every grid.
RunReport traceLaunches(Session& session, const Build& build, const RunOptions& options,
                        const Control& control = {});

/// Checks and times the [loop] in every strategy, at each point of the sweep.
CompareReport compareLoops(Session& session, const Build& build, const RunOptions& options,
                           const Control& control = {});

enum class JobKind { Run, Trace, Compare };

AnyReport performJob(JobKind kind, Session& session, const Build& build, const RunOptions& options,
                     const Control& control = {});

}  // namespace kernellab
