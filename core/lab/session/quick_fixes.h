#pragma once

#include "core/lab/session/build.h"

namespace kernellab {

/// Gives the findings that have one their fix to the first source's text.
void offerQuickFixes(const Build& build, Findings& findings);

/// For a __device__ function, a kernel around it. For a kernel with a C++ symbol, extern "C".
std::optional<Remedy> quickFixFor(const Build& build, const Symbol& symbol);

/// For a remedy that chooses the arch or the toolkit, or turns -rdc or cudadevrt on.
void applyToOptions(const Remedy& remedy, Overrides& overrides);

/// The lines that a remedy would remove (-) and add (+), with a few around them.
std::string previewOf(const Remedy& remedy, std::string_view text);

}  // namespace kernellab
