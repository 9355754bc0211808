#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernellab {

/// The keys that take values in a section, such as "limits" or "loop.launch". "buffer" is for one entry of
/// [buffers]. None for a section whose keys are the user's names.
std::vector<std::string> keysOfSection(std::string_view section);

}  // namespace kernellab
