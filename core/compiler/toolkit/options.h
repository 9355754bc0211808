#pragma once

#include "core/code/binary/arch.h"
#include "core/code/cpp/source_file.h"

namespace kernellab {

struct BuildOptions {
    Arch arch;
    int cuda = 0;  // The toolkit's major version, as installedToolkit() takes it.
    bool rdc = true;
    bool devrt = true;
    bool debugInfo = false;  // -G
    bool fastMath = false;
    bool lto = false;
    int maxRegisters = 0;     // 0 for no cap.
    bool allowsNvcc = true;   // For a file whose device part cannot be separated.
    bool stopsAtPtx = false;  // Leaves ptxas to the link.
    bool precompiles = true;  // Headers, into a temporary folder.
    std::string standard = "c++17";
    std::vector<std::string> includeFolders;
    std::vector<std::string> defines;
    std::vector<std::string> instantiate;  // Name expressions, for the first source.
    std::vector<SourceFile> unsaved;       // Headers to take in place of those on disk.
};

/// The macros that nvcc has and NVRTC lacks, as NAME=VALUE, and the user's own.
std::vector<std::string> macrosToPass(const BuildOptions& options);

/// Those, and the ones that NVRTC defines itself.
std::vector<std::string> macrosOfCompile(const BuildOptions& options);

/// "17", "C++17" and "gnu++17" as "c++17". Nothing for a standard that NVRTC lacks.
std::optional<std::string> parseStandard(std::string_view text);

/// Whether the text is NAME, NAME=VALUE or NAME(a, b)=VALUE, on one line.
bool isMacroDefinition(std::string_view text);

}  // namespace kernellab
