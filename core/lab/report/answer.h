#pragma once

#include "core/analysis/binaries/prediction.h"
#include "core/analysis/logs/explanation.h"
#include "core/compiler/toolkit/toolkit.h"
#include "core/lab/lessons/grading.h"
#include "core/lab/session/build.h"
#include "core/lab/session/report.h"
#include "core/lab/session/versus.h"

namespace kernellab {

// What each command has to say. After a wrong call, only the findings are set.

struct Answer {
    Findings findings{};
    std::shared_ptr<const Build> build{};  // If the command built something.
    bool takesStandardOutput = false;      // A file goes there, so the answer's text goes to standard error.
};

/// What --emit asked for, when it goes to standard output.
struct Emitted {
    std::string kind;
    std::string text;
};

struct BuildAnswer : Answer {
    bool allSymbols = false;
    std::optional<Emitted> emitted{};
};

struct DiffAnswer : Answer {
    std::optional<Versus> versus{};
};

struct FixAnswer : Answer {
    std::string diff{};
};

struct ExportAnswer : Answer {};

struct RunAnswer : Answer {
    RunReport report{};
};

struct TraceAnswer : RunAnswer {};

struct ExecAnswer : RunAnswer {};

struct DebugAnswer : RunAnswer {};

struct CompareAnswer : Answer {
    CompareReport report{};
};

struct GradeAnswer : Answer {
    std::vector<Grade> grades{};
};

struct ExplainAnswer : Answer {
    std::optional<Explanation> explanation{};  // Its findings are the answer, not failures of the command.
};

struct InspectAnswer : Answer {
    std::optional<Inspection> binary{};
    std::optional<Prediction> prediction{};
    std::string originOfGpu{};  // A sentence, unless the user named the GPU.
    std::optional<Emitted> emitted{};
};

struct DevicesAnswer : Answer {
    const Toolkit* toolkit = nullptr;
    std::string nvrtcVersion{};
    std::vector<int> sms{};
    std::vector<DeviceInfo> devices{};
};

}  // namespace kernellab
