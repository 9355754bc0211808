#include "core/compiler/toolkit/toolkit.h"

#include "core/base/os/system.h"
#include "core/base/text/strings.h"
#include "core/compiler/toolkit/toolkit_root.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <mutex>
#include <set>

namespace kernellab {

namespace {

using PartFinder = std::function<std::optional<FoundPart>(const ToolkitRoot&)>;

std::string describeDamage(const ToolkitPart& part, const fs::path& file) {
    return fmt::format("{} cannot be used: {} is cut off or damaged.", part.name, file.string());
}

/// `others` are the copies that were found and will not do.
Finding missingPart(const ToolkitPart& part, const CudaRelease& release,
                    const std::vector<FoundPart>& others) {
    const std::string version = release.version.text();
    Finding finding = error("no-toolkit"_id, fmt::format("A part of CUDA {} is missing: {}, the one that {}.",
                                                         version, part.name, part.purpose));
    for (const FoundPart& other : others) {
        if (!other.damagedFile.empty())
            finding.message = describeDamage(part, other.damagedFile) + " " + finding.message;
        else if (other.version && other.version->major == release.version.major)
            finding.message += fmt::format(" That of {} in {} cannot be mixed with it.",
                                           other.version->text(), other.path.string());
    }

    if (const auto package = release.condaPackages.find(part.wheelKey);
        package != release.condaPackages.end()) {
        finding.fix =
            fmt::format("No wheel has it. Set CUDA_HOME to any CUDA {} toolkit, or get it from conda-forge:\n"
                        "conda create -c conda-forge -p {} {}",
                        release.version.major, (userWheelFolder() / (version + "-" + part.wheelKey)).string(),
                        package->second);
        return finding;
    }
    const auto wheel = release.wheels.find(part.wheelKey);
    if (wheel == release.wheels.end()) {
        finding.fix = fmt::format("Install it for CUDA {}, or set CUDA_HOME to a whole toolkit.", version);
        return finding;
    }
    finding.fix = fmt::format("{} gets it from the wheel {}, under NVIDIA's licence. Or set "
                              "CUDA_HOME to a whole CUDA {} toolkit.",
                              fetchCommand(release), wheel->second, release.version.major);
    finding.remedy = fetchRemedy(release);
    return finding;
}

/// Collects the parts of one release from the roots.
class ToolkitSearch {
public:
    ToolkitSearch(const std::vector<ToolkitRoot>& roots, const CudaRelease& release)
        : roots_(roots), toolkit_{.release = release} {}

    Toolkit run() && {
        const std::string ccclFolder = toolkit_.release.ccclFolder;
        take(toolkit_.nvrtc, &ToolkitRoot::nvrtc);
        take(toolkit_.nvJitLink, &ToolkitRoot::jitLink);
        take(toolkit_.cudadevrt, &ToolkitRoot::cudadevrt);
        take(toolkit_.headers,
             [](const ToolkitRoot& root) { return root.headers("include", "cuda_fp16.h"); });
        take(toolkit_.crt,
             [](const ToolkitRoot& root) { return root.headers("include", "crt/host_defines.h"); });
        take(toolkit_.cccl, [&](const ToolkitRoot& root) { return root.headers(ccclFolder, "cub/cub.cuh"); });
        take(toolkit_.curand,
             [](const ToolkitRoot& root) { return root.headers("include", "curand_kernel.h"); });
        take(
            toolkit_.nvdisasm, [](const ToolkitRoot& root) { return root.program("nvdisasm"); },
            Later::WillDo);
        take(toolkit_.nvcc, [](const ToolkitRoot& root) { return root.program("nvcc"); });
        return std::move(toolkit_);
    }

private:
    enum class Later { WillNotDo, WillDo };

    /// In the order of the roots, but those of the wanted version first.
    std::vector<FoundPart> copiesOf(const PartFinder& find) const {
        std::vector<FoundPart> copies;
        for (const ToolkitRoot& root : roots_)
            if (const std::optional<FoundPart> copy = find(root))
                copies.push_back(*copy);
        std::stable_partition(copies.begin(), copies.end(), [this](const FoundPart& copy) {
            return copy.version == toolkit_.release.version;
        });
        return copies;
    }

    void take(ToolkitPart& part, const PartFinder& find, Later later = Later::WillNotDo) {
        const CudaVersion wanted = toolkit_.release.version;
        const auto willDo = [&](const FoundPart& copy) {
            const CudaVersion version = copy.version.value_or(wanted);
            // A program that no wheel has is taken from whichever toolkit the user has.
            const bool isNearEnough = toolkit_.release.condaPackages.contains(part.wheelKey) ||
                                      (later == Later::WillDo && version > wanted);
            return copy.damagedFile.empty() &&
                   (version == wanted || (version.major == wanted.major && isNearEnough));
        };
        const std::vector<FoundPart> copies = copiesOf(find);
        const auto chosen = std::ranges::find_if(copies, willDo);
        if (chosen == copies.end()) {
            part.whyMissing = {missingPart(part, toolkit_.release, copies)};
            return;
        }
        part.path = chosen->path;
        for (const FoundPart& copy : copies)
            if (!copy.damagedFile.empty())
                toolkit_.passedOver.push_back(warning(
                    "no-toolkit"_id, describeDamage(part, copy.damagedFile), {},
                    fmt::format("Install it again. Until then the lab uses {}.", part.path.string())));
    }

    const std::vector<ToolkitRoot>& roots_;
    Toolkit toolkit_;
};

/// Each once, in the order of the roots.
std::vector<CudaRelease> releasesIn(const std::vector<ToolkitRoot>& roots, int major) {
    std::vector<CudaRelease> releases;
    for (const ToolkitRoot& root : roots) {
        for (const CudaVersion& version : root.versions()) {
            const std::optional<CudaRelease> release = findRelease(version);
            if (release && version.major == major &&
                std::ranges::count(releases, version, &CudaRelease::version) == 0)
                releases.push_back(*release);
        }
    }
    return releases;
}

}  // namespace

Result<fs::path> ToolkitPart::require() const {
    if (path.empty())
        return Failure(whyMissing);
    return path;
}

std::vector<const ToolkitPart*> Toolkit::parts() const {
    return {&nvrtc, &nvJitLink, &cudadevrt, &headers, &crt, &cccl, &nvdisasm, &curand, &nvcc};
}

std::vector<std::string> Toolkit::includeFolders() const {
    std::vector<std::string> folders;
    for (const ToolkitPart* part : {&headers, &crt, &cccl, &curand})
        if (!part->path.empty() && std::ranges::find(folders, part->path.string()) == folders.end())
            folders.push_back(part->path.string());
    return folders;
}

bool Toolkit::hasEssentials() const {
    return std::ranges::none_of(
        parts(), [](const ToolkitPart* part) { return part->isEssential && part->path.empty(); });
}

fs::path userWheelFolder() {
    return userDataFolder() / "cuda";
}

std::vector<fs::path> toolkitRoots() {
    std::vector<fs::path> roots;
    if (const std::string chosen = environmentVariable("KERNELLAB_CUDA"); !chosen.empty()) {
        for (const std::string_view root : split(chosen, ':'))
            roots.emplace_back(root);
        return roots;
    }
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"})
        if (const std::string root = environmentVariable(variable); !root.empty())
            roots.emplace_back(root);
    if (const auto nvcc = findOnPath("nvcc"))
        roots.push_back(fs::path(canonicalName(*nvcc)).parent_path().parent_path());
    roots.emplace_back("/usr/local/cuda");
    for (const fs::path& wheels : {programFolder().parent_path() / "lib/kernellab/cuda", userWheelFolder()}) {
        roots.push_back(wheels);
        std::ranges::copy(entriesOf(wheels), std::back_inserter(roots));
    }
    for (const fs::path& folder : entriesOf("/usr/local"))
        if (folder.filename().string().starts_with("cuda-"))
            roots.push_back(folder);
    return roots;
}

Toolkit findToolkit(const std::vector<fs::path>& roots, int major) {
    const CudaRelease pinned = pinnedRelease(major);
    std::set<std::string> seen;
    std::vector<ToolkitRoot> distinct;
    for (const fs::path& root : roots)
        if (seen.insert(canonicalName(root)).second)
            distinct.emplace_back(root, pinned);

    const std::vector<CudaRelease> releases = releasesIn(distinct, major);
    for (const CudaRelease& release : releases)
        if (Toolkit toolkit = ToolkitSearch(distinct, release).run(); toolkit.hasEssentials())
            return toolkit;
    return ToolkitSearch(distinct, releases.empty() ? pinned : releases.front()).run();
}

namespace {

struct FoundToolkits {
    std::mutex mutex;
    std::deque<Toolkit> ever;  // A build on another thread may still hold an earlier one.
    std::map<int, const Toolkit*> latest;
};

FoundToolkits& foundToolkits() {
    static auto* found = new FoundToolkits;  // An abandoned build may outlive main.
    return *found;
}

}  // namespace

const Toolkit& installedToolkit(int major) {
    if (major == 0) {
        for (const int known : cudaMajors())
            if (installedToolkit(known).hasEssentials())
                return installedToolkit(known);
        return installedToolkit(cudaMajors().front());
    }
    FoundToolkits& found = foundToolkits();
    const std::lock_guard lock(found.mutex);
    const Toolkit*& latest = found.latest[major];
    if (!latest)
        latest = &found.ever.emplace_back(findToolkit(toolkitRoots(), major));
    return *latest;
}

void searchForToolkitAgain() {
    const std::lock_guard lock(foundToolkits().mutex);
    foundToolkits().latest.clear();
}

Remedy fetchRemedy(const CudaRelease& release) {
    return {.kind = Remedy::Kind::FetchToolkit,
            .label = fmt::format("Download CUDA {} from NVIDIA", release.version.text()),
            .value = std::to_string(release.version.major)};
}

std::string fetchCommand(const CudaRelease& release) {
    return fmt::format("`kernellab fetch --cuda {}`", release.version.major);
}

}  // namespace kernellab
