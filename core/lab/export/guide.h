#pragma once

#include "core/lab/export/user_files.h"

namespace kernellab {

/// README.md and check.py. The last of `commands` runs the project.
void addGuide(const Subject& subject, const PlacedSources& placed, const std::vector<std::string>& commands,
              ProjectFiles& files);

}  // namespace kernellab
