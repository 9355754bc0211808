#pragma once

#include "core/lab/session/build.h"
#include "core/runner/protocol/hosted.h"

namespace kernellab {

/// Writes the first source with run settings that replay the recording, and their data files beside it. Gives
/// warnings of what is left out.
Result<Findings> writeRecording(const Recording& recording, const Build& ran, const fs::path& file,
                                const std::stop_token& stop);

}  // namespace kernellab
