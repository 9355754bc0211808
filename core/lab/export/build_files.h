#pragma once

#include "core/lab/export/device_sources.h"

namespace kernellab {

/// Adds what builds the project. Gives the commands that build it, and as the last the one that runs it.
std::vector<std::string> addBuildFiles(const Subject& subject, const DeviceSources& sources,
                                       ProjectFiles& files);

}  // namespace kernellab
