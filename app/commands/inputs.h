#pragma once

#include "core/lab/report/answer.h"
#include "core/lab/session/jobs.h"

namespace kernellab {

/// What may stand before a command as well as after it, and what the window starts with.
struct Inputs {
    std::vector<std::string> files;
    Overrides overrides;
    RunOptions run;
    bool json = false;
};

Result<std::vector<SourceFile>> readSources(const std::vector<std::string>& files);

/// Refuses an output, of these or of --write, that would replace an input or another output. Once the answer
/// has a build, that includes its headers and further sources.
Status checkOutputs(const Inputs& inputs, std::vector<std::string> outputs, Answer& answer);

/// The one that --remote and --gpu name, or this machine's.
Result<std::optional<GpuTarget>> gpuInMind(const Inputs& inputs);

/// Builds the files for that GPU, and puts the build and its findings in the answer.
Status buildFiles(const Inputs& inputs, Answer& answer);

/// Writes each step to standard error.
Control tellingProgress();

}  // namespace kernellab
