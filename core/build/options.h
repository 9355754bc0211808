#pragma once

#include "core/build/arch.h"

namespace kernellab {

struct BuildOptions {
    Arch arch;
    bool rdc = true;
    bool devrt = true;
    bool debugInfo = false;  // -G
    std::string standard = "c++17";
    std::vector<std::string> includeFolders;
    std::vector<std::string> defines;
    std::vector<std::string> instantiate;  // Name expressions, for the first source.
};

/// "17", "C++17" and "gnu++17" as "c++17". Nothing for a standard that NVRTC lacks.
std::optional<std::string> parseStandard(std::string_view text);

/// Whether the text is NAME, NAME=VALUE or NAME(a, b)=VALUE, on one line.
bool isMacroDefinition(std::string_view text);

}  // namespace kernellab
