#pragma once

#include "core/experiment/merge/survey.h"

namespace kernellab {

struct RewrittenUnit {
    std::string ptx;
    std::string addedFunctions;  // They end `ptx`.
};

/// The unit's launches write records, and each child that it defines is also a function, lab_runN, which
/// takes its indices and parameters from its caller.
RewrittenUnit withLaunchesRecorded(const Program& program, const Unit& unit, const LaunchSurvey& survey);

}  // namespace kernellab
