#pragma once

#include "core/compiler/program/program.h"
#include "core/runner/protocol/hosted.h"

namespace kernellab {

struct RecordedBlock {
    std::string toml{};
    std::map<std::string, Bytes> dataFiles{};  // By name.
    Findings warnings{};                       // Of what it leaves out.
};

/// Run settings that replay the recording of `ran`. `typed` is the same source as NVRTC builds it, which
/// knows the structs. The names of the data files start with `stem`.
Result<RecordedBlock> blockOfRecording(const Recording& recording, const Program& ran, const Program& typed,
                                       const std::string& stem);

/// As a TOML string.
std::string quotedForToml(std::string_view text);

}  // namespace kernellab
