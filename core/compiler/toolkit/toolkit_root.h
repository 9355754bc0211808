#pragma once

#include "core/base/os/files.h"
#include "core/compiler/toolkit/releases.h"

namespace kernellab {

/// A part's file or folder in one root.
struct FoundPart {
    fs::path path;
    std::optional<CudaVersion> version{};  // Nothing where the root does not show it.
    fs::path damagedFile{};                // Set if the part must not be used.
};

/// A folder that holds parts of CUDA: NVIDIA's toolkit, a conda environment, or where pip put wheels.
/// pip mixes versions in one folder, so each part that shows its own version is asked for it.
class ToolkitRoot {
public:
    /// It sees the libraries and the wheels of the major version of `release`.
    ToolkitRoot(const fs::path& root, const CudaRelease& release);

    /// Of NVRTC, the runtime and nvJitLink, as far as they are here.
    std::vector<CudaVersion> versions() const;

    std::optional<FoundPart> nvrtc() const { return nvrtc_; }
    std::optional<FoundPart> jitLink() const { return jitLink_; }
    std::optional<FoundPart> cudadevrt() const;
    std::optional<FoundPart> program(const std::string& name) const;
    /// The include folder `folder`, if it has `header`.
    std::optional<FoundPart> headers(const std::string& folder, const std::string& header) const;

private:
    std::optional<fs::path> find(const fs::path& relative) const;
    std::optional<fs::path> findLibrary(const std::string& name) const;
    std::optional<FoundPart> findNvrtc(const CudaRelease& release) const;
    std::optional<FoundPart> findJitLink(const CudaRelease& release) const;
    std::optional<CudaVersion> readRuntimeVersion() const;

    std::vector<fs::path> folders_;  // Those that may have bin, lib and include.
    std::optional<FoundPart> nvrtc_, jitLink_;
    std::optional<CudaVersion> version_;  // For the parts that show none.
};

}  // namespace kernellab
