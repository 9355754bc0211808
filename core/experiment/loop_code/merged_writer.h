#pragma once

#include "core/experiment/loop_code/launch_writer.h"
#include "core/experiment/merge/merged_program.h"

namespace kernellab {

/// A list of launches whose children are merged.
struct MergedList {
    LaunchSurvey survey;
    MergeShape shape;
    std::uint64_t room = 0;
};

/// The workload's [[setup]] and launches, each followed by what runs its records. Only C++ can run them from
/// the host.
void writeMergedLaunches(const Workload& work, const MergedList& merged, Launching how,
                         LaunchWriter& launches, CodeText& code);

}  // namespace kernellab
