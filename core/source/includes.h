#pragma once

#include "core/source/source_file.h"

namespace kernellab {

/// One of the user's own headers.
struct Header {
    SourceFile file;
    std::string includedAs;
    /// The compiler could not use the file as it is on disk, for its encoding or the spelling of its name.
    bool needsHandingOver = false;
};

/// The headers that `source` includes, directly or not, from beside the including file or from `folders`.
/// One that is not found, or cannot be read, is left for the compiler to report: it may be under a false #if.
Result<std::vector<Header>> findHeaders(const SourceFile& source, const std::vector<std::string>& folders);

}  // namespace kernellab
