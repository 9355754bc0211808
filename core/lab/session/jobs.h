#pragma once

#include "core/lab/session/build.h"
#include "core/lab/session/session.h"

namespace kernellab {

/// For a program's main.
struct MainOptions {
    std::vector<std::string> arguments{};
    std::optional<std::string> input{};  // Nothing for the lab's own standard input.
    std::string folder{};                // Empty for the lab's own.
    bool traces = false;
    std::string recordTo{};
    /// Gets standard output (1) and error (2) as they come, on the job's thread.
    std::function<void(int descriptor, std::string_view bytes)> onOutput{};
};

struct RunOptions {
    DeviceChoice device = DeviceChoice::Auto;
    double timeoutSeconds = 10;
    double measureSeconds = 1;                   // How long Compare goes on sampling a noisy result.
    std::vector<std::string> print{};            // Buffers whose values the report should hold.
    std::map<std::string, std::string> write{};  // Files to save buffers in, by buffer.
    Order order{};
    std::function<void(const Comparison&)> onPartial{};  // Told of results as they come, on the job's thread.
    std::string remote{};                                // For Session::connectTo.
    MainOptions main{};
    /// What JobKind::Custom does.
    std::function<AnyReport(Session&, const Build&, const RunOptions&, const Control&)> custom{};
    std::optional<int> gpu{};  // For Session::useGpu.
    bool checks = true;        // On the CPU device: for races, unwritten reads and endless waits.
};

/// Runs the [[launch]] list, or the [loop] of a file that has none. Like every job, it runs [[setup]] first.
RunReport runLaunches(Session& session, const Build& build, const RunOptions& options,
                      const Control& control = {});

/// The same, and records every grid.
RunReport traceLaunches(Session& session, const Build& build, const RunOptions& options,
                        const Control& control = {});

/// Checks and times the [loop] in every strategy, or else the [[launch]] list in every form, at each point of
/// the sweep.
CompareReport compareLoops(Session& session, const Build& build, const RunOptions& options,
                           const Control& control = {});

/// Runs the main of what buildWithMain() built. That is a stranger's code, with all the user's rights: call
/// this only where the user has asked for it.
RunReport runMain(Session& session, const Build& build, const RunOptions& options,
                  const Control& control = {});

/// Main builds the request again, with its host code.
enum class JobKind { Run, Trace, Compare, Main, Custom };

AnyReport performJob(JobKind kind, Session& session, const Build& build, const RunOptions& options,
                     const Control& control = {});

}  // namespace kernellab
