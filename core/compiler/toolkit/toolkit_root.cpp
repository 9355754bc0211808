#include "core/compiler/toolkit/toolkit_root.h"

#include "core/base/os/input_file.h"
#include "core/base/text/strings.h"
#include "core/code/binary/host_binary.h"

#include <algorithm>

namespace kernellab {

namespace {

FoundPart checkedBinary(const fs::path& path, std::optional<CudaVersion> version) {
    return {.path = path, .version = version, .damagedFile = isWholeBinary(path) ? fs::path() : path};
}

}  // namespace

ToolkitRoot::ToolkitRoot(const fs::path& root, const CudaRelease& release) : folders_{root} {
    // conda has its headers only there. A toolkit may also have targets for other processors.
    for (const fs::path& target : entriesOf(root / "targets"))
        if (!isFile(root / "include/cuda_runtime_api.h"))
            folders_.insert(folders_.end() - 1, target);
    for (const std::string& folder : release.wheelFolders)
        folders_.push_back(root / folder);
    nvrtc_ = findNvrtc(release);
    jitLink_ = findJitLink(release);
    version_ = readRuntimeVersion();
    if (!version_ && !versions().empty())
        version_ = versions().front();
    if (!version_)
        version_ = CudaVersion::atStartOf(root.filename());  // As fetchMissingParts() names its folders.
}

std::vector<CudaVersion> ToolkitRoot::versions() const {
    std::vector<CudaVersion> all;
    if (nvrtc_ && nvrtc_->version)
        all.push_back(*nvrtc_->version);
    if (version_)
        all.push_back(*version_);
    if (jitLink_ && jitLink_->version)
        all.push_back(*jitLink_->version);
    return all;
}

std::optional<fs::path> ToolkitRoot::find(const fs::path& relative) const {
    for (const fs::path& folder : folders_)
        if (isFile(folder / relative))
            return folder / relative;
    return std::nullopt;
}

std::optional<fs::path> ToolkitRoot::findLibrary(const std::string& name) const {
    const std::optional<fs::path> path = find("lib64/" + name);
    return path ? path : find("lib/" + name);
}

std::optional<CudaVersion> ToolkitRoot::readRuntimeVersion() const {
    constexpr std::uint64_t kHeadBytes = 32 << 10;
    const Result<InputFile> header = InputFile::open(find("include/cuda_runtime_api.h").value_or(""));
    const std::string head = header ? header->read(0, kHeadBytes) : "";
    const auto number = parseInteger(trim(between(head, "#define CUDART_VERSION", "\n")));
    if (!number)
        return std::nullopt;
    return CudaVersion::ofNumber(static_cast<int>(*number));
}

/// Its version is in the name of the library of built-ins beside it. To ask it would be to load it.
std::optional<FoundPart> ToolkitRoot::findNvrtc(const CudaRelease& release) const {
    constexpr std::string_view kBuiltIns = "libnvrtc-builtins.so.";
    const std::optional<fs::path> path = findLibrary(release.nvrtcLibrary);
    if (!path)
        return std::nullopt;
    FoundPart part = checkedBinary(*path, std::nullopt);
    fs::path builtIns;
    for (const fs::path& file : entriesOf(fs::path(canonicalName(*path)).parent_path())) {
        const std::string name = file.filename();
        const auto version = name.starts_with(kBuiltIns)
                                 ? CudaVersion::atStartOf(name.substr(kBuiltIns.size()))
                                 : std::nullopt;
        if (version && version->major == release.version.major) {
            part.version = version;
            builtIns = file;
        }
    }
    if (part.damagedFile.empty() && !builtIns.empty() && !isWholeBinary(builtIns))
        part.damagedFile = builtIns;
    return part;
}

/// It has its functions once for each version up to its own, as in __nvJitLinkCreate_13_2.
std::optional<FoundPart> ToolkitRoot::findJitLink(const CudaRelease& release) const {
    const std::optional<fs::path> path = findLibrary(release.jitLinkLibrary);
    if (!path)
        return std::nullopt;
    FoundPart part = checkedBinary(*path, std::nullopt);
    for (const std::string& ending : symbolEndings(*path, "__nvJitLinkCreate_"))
        part.version = std::max(part.version, CudaVersion::atStartOf(replaceAll(ending, "_", ".")));
    return part;
}

std::optional<FoundPart> ToolkitRoot::cudadevrt() const {
    const std::optional<fs::path> path = findLibrary("libcudadevrt.a");
    return path ? std::optional(checkedBinary(*path, version_)) : std::nullopt;
}

std::optional<FoundPart> ToolkitRoot::program(const std::string& name) const {
    const std::optional<fs::path> path = find("bin/" + name);
    return path ? std::optional(checkedBinary(*path, version_)) : std::nullopt;
}

std::optional<FoundPart> ToolkitRoot::headers(const std::string& folder, const std::string& header) const {
    for (const fs::path& base : folders_)
        if (isFile(base / folder / header))
            return FoundPart{.path = base / folder, .version = version_};
    return std::nullopt;
}

}  // namespace kernellab
