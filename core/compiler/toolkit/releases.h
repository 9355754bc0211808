#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kernellab {

struct CudaVersion {
    int major = 0;
    int minor = 0;

    /// The version that a text such as "13.2.78" begins with.
    static std::optional<CudaVersion> atStartOf(const std::string& text);

    static CudaVersion ofNumber(int number) { return {number / 1000, number % 1000 / 10}; }

    /// "13.2"
    std::string text() const;
    /// As CUDART_VERSION has it: 13020.
    int number() const { return major * 1000 + minor * 10; }

    auto operator<=>(const CudaVersion&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// An entry of resources/toolkits.toml, with what its major version gives it.
struct CudaRelease {
    CudaVersion version;
    std::vector<int> sms;
    std::map<std::string, std::string> wheels;         // As pip takes them, by the key of the part.
    std::map<std::string, std::string> condaPackages;  // For the parts that no wheel has.
    int firstDriver = 0;                               // As nvidia-smi numbers it: 580.
    std::string nvrtcLibrary, jitLinkLibrary;
    std::string jitLinkSuffix;  // Of its functions' names.
    std::vector<std::string> nvrtcOptions, jitLinkOptions;
    std::string ccclFolder;
    std::vector<std::string> wheelFolders;  // Where the wheels have their bin, lib and include.
};

/// In rising order.
const std::vector<CudaRelease>& cudaReleases();

/// The major versions, the preferred one first.
std::vector<int> cudaMajors();

/// The one to fetch for a machine that has none of that major version, or for 0 none at all.
CudaRelease pinnedRelease(int major = 0);

/// A later minor version than the lab knows is treated as the last that it does, with no wheels to fetch.
/// Nothing for another major version.
std::optional<CudaRelease> findRelease(const CudaVersion& version);

}  // namespace kernellab
