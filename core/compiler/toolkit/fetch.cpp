#include "core/compiler/toolkit/fetch.h"

#include "core/base/os/system.h"
#include "core/base/os/tool.h"
#include "core/base/text/strings.h"
#include "core/compiler/toolkit/toolkit.h"

#include <fmt/format.h>

namespace kernellab {

namespace {

/// The wheels also hold a second NVRTC, and the libraries of cuRAND and NVVM: 300 MB that the lab never
/// loads.
void removeUnusedLibraries(const fs::path& folder, const CudaRelease& release) {
    for (const std::string& inner : release.wheelFolders) {
        for (const fs::path& library : entriesOf(folder / inner / "lib")) {
            const std::string name = library.filename();
            std::error_code ignored;
            if (contains(name, ".alt.") || name.starts_with("libcurand") || name.starts_with("libnvvm"))
                fs::remove(library, ignored);
        }
        // Without nvcc, its compilers are of no use.
        if (std::error_code ignored; release.condaPackages.contains("nvcc"))
            for (const char* unused : {"bin", "nvvm"})
                fs::remove_all(folder / inner / unused, ignored);
    }
}

/// Wheels that must share a folder come together, with blanks between them.
Status installWheel(const std::string& wheel, const fs::path& folder, const std::stop_token& stop) {
    constexpr double kLongestSeconds = 3600;
    std::vector<std::string> command{
        "python3",   "-m",       "pip",          "install", "--quiet", "--no-deps", "--only-binary=:all:",
        "--upgrade", "--target", folder.string()};
    for (const std::string_view one : split(wheel, ' '))
        command.emplace_back(one);
    const ToolOutput ran = runTool(command, {}, kLongestSeconds, stop);
    if (!ran.succeeded)
        return fail("no-toolkit"_id, fmt::format("{} could not be fetched. {}", wheel, trim(ran.errors)), {},
                    "It needs the network, and pip: sudo apt install python3-pip");
    return {};
}

}  // namespace

Status fetchMissingParts(int major, const fs::path& into, const Control& control) {
    const Toolkit& toolkit = installedToolkit(major);
    std::map<std::string, std::string> missing;
    for (const ToolkitPart* part : toolkit.parts()) {
        if (!part->path.empty() || toolkit.release.condaPackages.contains(part->wheelKey))
            continue;
        if (!toolkit.release.wheels.contains(part->wheelKey))
            return Failure(part->whyMissing);
        missing[part->wheelKey] = toolkit.release.wheels.at(part->wheelKey);
    }
    if (!missing.empty() && !environmentVariable("KERNELLAB_CUDA").empty())
        return fail(
            "no-toolkit"_id,
            "KERNELLAB_CUDA names the only folders that are searched, so fetched parts would not be found.",
            {}, "Unset it, or add a folder that has the missing parts.");

    int done = 0;
    for (const auto& [key, wheel] : missing) {
        control.report({.text = fmt::format("Fetching {} ({} of {})", wheel, done + 1, missing.size()),
                        .fraction = static_cast<double>(done) / static_cast<double>(missing.size())});
        const fs::path folder = into / (toolkit.release.version.text() + "-" + key);
        KL_CHECK(installWheel(wheel, folder, control.stop));
        removeUnusedLibraries(folder, toolkit.release);
        searchForToolkitAgain();
        ++done;
    }
    return {};
}

}  // namespace kernellab
