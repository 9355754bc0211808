#pragma once

#include "core/experiment/compare/json_parts.h"
#include "core/lab/session/report.h"

namespace kernellab {

/// "thread (1, 0, 0) of block (0, 0, 0) of child"
std::string describeWho(const Sighting& sighting);

/// "3 → 4"
std::string describeChange(const WatchedWrite& write, const RunReport& report);

/// "×4, lanes 24, sectors 2.5"
std::string describe(const LineCount& count);

std::optional<int> traceIdOf(const Sighting& sighting, const RunReport& report);
const BufferHandle& bufferOf(const WatchedWrite& write, const RunReport& report);
Json sightingJson(const Sighting& sighting, const RunReport& report);
Json stopsJson(const RunReport& report);
std::string debugAsText(const RunReport& report);

}  // namespace kernellab
