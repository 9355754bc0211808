#include "core/compiler/toolkit/releases.h"

#include "core/base/text/embedded.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <cstdio>

namespace kernellab {

namespace {

const toml::table& releaseData() {
    static const toml::table data = toml::parse(embeddedText("resources/toolkits.toml"));
    return data;
}

template <class T>
std::vector<T> listOf(toml::node_view<const toml::node> list) {
    std::vector<T> values;
    for (const toml::node& item : *list.as_array())
        values.push_back(item.value_or(T()));
    return values;
}

CudaVersion versionIn(toml::node_view<const toml::node> text) {
    return CudaVersion::atStartOf(text.value_or("")).value_or(CudaVersion());
}

std::map<std::string, std::string> byPart(toml::node_view<const toml::node> table) {
    std::map<std::string, std::string> packages;
    if (table)
        for (const auto& [part, package] : *table.as_table())
            packages.emplace(part.str(), package.value_or(""));
    return packages;
}

CudaRelease readRelease(const toml::table& entry) {
    const CudaVersion version = versionIn(entry["version"]);
    const auto shared = releaseData()["major"][std::to_string(version.major)];
    return {.version = version,
            .sms = listOf<int>(entry["archs"]),
            .wheels = byPart(entry["wheels"]),
            .condaPackages = byPart(entry["conda"]),
            .firstDriver = shared["driver"].value_or(0),
            .nvrtcLibrary = shared["nvrtc"].value_or(""),
            .jitLinkLibrary = shared["nvjitlink"].value_or(""),
            .jitLinkSuffix = shared["nvjitlink_suffix"].value_or(""),
            .nvrtcOptions = listOf<std::string>(shared["nvrtc_options"]),
            .jitLinkOptions = listOf<std::string>(shared["nvjitlink_options"]),
            .ccclFolder = shared["cccl_folder"].value_or(""),
            .wheelFolders = listOf<std::string>(shared["wheel_folders"])};
}

}  // namespace

std::optional<CudaVersion> CudaVersion::atStartOf(const std::string& text) {
    CudaVersion version;
    if (std::sscanf(text.c_str(), "%2d.%2d", &version.major, &version.minor) != 2)
        return std::nullopt;
    return version;
}

std::string CudaVersion::text() const {
    return fmt::format("{}.{}", major, minor);
}

const std::vector<CudaRelease>& cudaReleases() {
    static const std::vector<CudaRelease> releases = [] {
        std::vector<CudaRelease> all;
        for (const toml::node& entry : *releaseData()["release"].as_array())
            all.push_back(readRelease(*entry.as_table()));
        return all;
    }();
    return releases;
}

std::vector<int> cudaMajors() {
    std::vector<int> majors;
    for (const CudaRelease& release : cudaReleases())
        if (majors.empty() || majors.front() != release.version.major)
            majors.insert(majors.begin(), release.version.major);
    return majors;
}

CudaRelease pinnedRelease(int major) {
    for (const CudaRelease& release : cudaReleases())
        if (release.version.major == major && major != cudaMajors().front())
            return release;
    return findRelease(versionIn(releaseData()["pinned"])).value();
}

std::optional<CudaRelease> findRelease(const CudaVersion& version) {
    std::optional<CudaRelease> nearest;
    for (const CudaRelease& release : cudaReleases())
        if (release.version.major == version.major && release.version <= version)
            nearest = release;
    if (nearest && nearest->version != version) {
        nearest->version = version;
        nearest->wheels.clear();
    }
    return nearest;
}

}  // namespace kernellab
