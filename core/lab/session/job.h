#pragma once

#include "core/base/text/stopwatch.h"
#include "core/lab/session/jobs.h"

namespace kernellab {

/// The steps that all jobs share, and the part of the report that those fill.
struct Job {
    Session& session;
    const Build& build;
    const RunOptions& options;
    const Control& control;
    Report& report;
    std::vector<BufferHandle> handles{};  // Of what was loaded last.

    /// Does the work if the program has no errors, and readies the findings to be shown.
    void perform(const std::function<Status()>& work);

    Status chooseDevice();

    /// Loads the program on the chosen device. Progress goes to `step`.
    Status load(const Program& program, protocol::Setup setup, const Control& step);

    /// Puts the handles in the report, and prints and writes the buffers that the options name.
    Status offerBuffers(const std::string& snapshot);

private:
    Status checkNamedBuffers() const;
    Status sendSetup(const Program& program, protocol::Setup setup);
};

/// Fails where the GPU would not load the build. Where the lab passes over a GPU, a warning says why.
Result<DeviceInfo> chooseDeviceFor(const Build& build, Session& session, const RunOptions& options,
                                   const Control& control, Findings& warnings);

/// The program with its device launches counted, for a GPU. Nothing if it has none, or with a warning.
std::optional<Instrumented> countingIfWanted(const Build& build, Findings& warnings);

StageReport stageOf(const Status& status, const Stopwatch& clock);

}  // namespace kernellab
