#pragma once

#include "core/ptx/module.h"

#include <string>
#include <vector>

namespace kernellab {

/// PTX or SASS text, and where each function stands in it.
struct Listing {
    struct Part {
        std::string symbol;
        ptx::TextRange range;
    };

    std::string text;
    std::vector<Part> parts;

    /// The text of one function; all of it for a symbol that has no part.
    std::string_view textOf(std::string_view symbol) const;
};

/// Takes the output of nvdisasm.
Listing sassListing(std::string text);

/// Drops line information, debug sections and blank lines.
std::string withoutDebugLines(std::string_view listing);

}  // namespace kernellab
