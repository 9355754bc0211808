#pragma once

#include "core/compiler/program/program.h"

#include <set>

namespace kernellab {

/// The calls of the device runtime that resources/merge.cu has functions for.
constexpr std::pair<std::string_view, std::string_view> kMergedCalls[] = {
    {"GetParameterBufferV2", "lab_open"},
    {"LaunchDeviceV2", "lab_submit"},
    {"StreamCreateWithFlags", "lab_create_stream"},
    {"StreamDestroy", "lab_destroy_stream"},
    {"GetLastError", "lab_take_error"},
    {"PeekAtLastError", "lab_peek_at_error"}};

/// A kernel that is launched from the device.
struct Child {
    std::string symbol;
    bool isPlain = false;  // Its threads never meet, so any threads can stand in for them, one after another.
    bool launches = false;  // Or makes another of the merged calls.
    std::int64_t mostThreads = 1024;
};

struct LaunchSurvey {
    std::vector<Child> children{};
    std::set<std::string> parents{};    // The host's kernels that make a merged call.
    std::set<std::string> functions{};  // All that may run.
};

/// Of all that these kernels of the host's lead to. Fails with the line of what cannot be merged.
Result<LaunchSurvey> surveyLaunches(const Program& program, const std::vector<std::string>& roots);

}  // namespace kernellab
