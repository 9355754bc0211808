#pragma once

#include "core/experiment/merge/survey.h"
#include "core/runner/protocol/schedule.h"

namespace kernellab {

/// The user's program with its launches recorded, and with resources/merge.cu as its last unit.
struct MergedProgram {
    std::shared_ptr<const Program> program;
    std::string code;  // For people: merge.cu, and the PTX that it calls.
};

/// One way to run the records. See lab_choose.
struct MergeShape {
    bool isIndependent = false;
    bool isFromHost = false;
    std::uint32_t lanes = 32;
    std::uint32_t chainThreads = 0;
};

/// `room` is the number of launches that may follow from one of the host's. With `stopsOnFailure`, a kernel
/// traps where the lab would read a report.
Result<MergedProgram> buildMerged(const Program& program, const LaunchSurvey& survey, std::uint64_t room,
                                  bool stopsOnFailure = false);

/// What to try first, given the user's limits.
std::uint64_t firstRoom(const Limits& limits);

/// Of lab_count, with 256 threads each.
std::uint32_t countingBlocks(std::uint64_t room);

/// Those that are worth trying.
std::vector<MergeShape> shapesToTry(const LaunchSurvey& survey, bool isIndependent, bool isFromHost);

std::string describe(const MergeShape& shape, const LaunchSurvey& survey);

/// What a merged schedule needs beside the user's buffers.
struct MergeBuffers {
    int report = -1;
    int orders = -1;
};

MergeBuffers addMergeBuffers(std::vector<BufferSpec>& buffers);

/// The launches, each followed by what runs its records.
Schedule mergedSchedule(const std::vector<Launch>& launches, const LaunchSurvey& survey,
                        const MergeShape& shape, const MergeBuffers& buffers, std::uint64_t room);

}  // namespace kernellab
