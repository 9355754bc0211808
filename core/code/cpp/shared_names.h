#pragma once

#include <string>
#include <string_view>

namespace kernellab {

/// NVRTC's `-G` says nothing of a function's __shared__ variables. This gives each a pointer, on the line
/// of its declaration, whose name is its own after this prefix.
constexpr std::string_view kSharedNamePrefix = "lab_shared_";
std::string withSharedVariablesNamed(std::string_view source);

}  // namespace kernellab
