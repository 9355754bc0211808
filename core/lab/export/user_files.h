#pragma once

#include "core/lab/export/subject.h"

namespace kernellab {

/// The user's files in the project, under src/ and as they stand to each other.
struct PlacedSources {
    std::vector<std::string> originals;       // Of the program's sources, in their order.
    std::vector<std::string> compiled;        // The same, or a copy that nvcc can take.
    std::vector<std::string> includeFolders;  // These hold only letters, digits and _.+-/
    std::vector<std::string> givenFolders;    // Of those, the ones from the command line.
};

/// Adds the sources, their headers, and the data files that the run settings name.
Result<PlacedSources> addUserFiles(const Build& build, ProjectFiles& files);

}  // namespace kernellab
