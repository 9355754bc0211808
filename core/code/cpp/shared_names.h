#pragma once

#include <string>
#include <string_view>

namespace kernellab {

/// NVRTC's `-G` says nothing of __shared__ variables. This gives each a pointer whose name is its own after
/// this prefix: behind its declaration, or else at the start of each function that uses it. Lines keep their
/// numbers.
constexpr std::string_view kSharedNamePrefix = "lab_shared_";
std::string withSharedVariablesNamed(std::string_view source);

}  // namespace kernellab
