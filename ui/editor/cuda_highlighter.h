#pragma once

#include <string>
#include <string_view>

namespace kernellab {

/// A Highlighter for CUDA C++ with a TOML block.
std::string highlightCuda(std::string_view text);

}  // namespace kernellab
