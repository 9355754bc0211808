#include "core/compiler/toolkit/precompiling.h"

#include "core/base/os/system.h"
#include "core/base/os/temporary_folder.h"
#include "core/base/text/bytes.h"
#include "core/base/text/strings.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

namespace kernellab {
namespace {

/// NVRTC does not notice that a header has changed, so their hash is part of the options.
std::vector<std::string> precompilingFlags(const fs::path& folder, std::uint64_t hashOfHeaders) {
    // The warnings say that it is too large to keep, or that a #line ends it. Neither concerns the user.
    return {"--pch", "--pch-messages=false", "--diag-suppress=639,20283", "--pch-dir=" + folder.string(),
            fmt::format("-DKERNELLAB_HEADERS={}", hashOfHeaders)};
}

/// NVRTC's own header is a fifth of a small compile. Only that of the file being edited is kept, at 8 MB.
Precompiling precompilingOfPrelude(const DevicePart& part, const std::string& nameAndFlags) {
    static std::uint64_t latest = 0;
    static std::optional<TemporaryFolder> folder;
    const std::uint64_t hash = stableHash(nameAndFlags + part.prelude);
    if (std::exchange(latest, hash) != hash) {
        folder.reset();
        return {};
    }
    if (!folder)
        folder.emplace();
    if (folder->path().empty())
        return {};
    // The precompiled part ends at the first declaration. With one in front, it outlasts an edit to a
    // #define.
    return {precompilingFlags(folder->path(), hash), "static_assert(true, \"\");\n#line 1\n"};
}

}  // namespace

Precompiling precompilingFor(const DevicePart& part, const std::string& nameAndFlags) {
    if (!environmentVariable("KERNELLAB_NO_PCH").empty())
        return {};
    static std::mutex mutex;  // Two toolkits may compile at once.
    const std::lock_guard lock(mutex);
    static std::set<std::uint64_t> seen;
    std::string included = part.prelude;
    for (const SourceFile& header : part.headers)
        included += header.text;
    for (const std::string_view line : split(part.text, '\n'))
        included += trim(line).starts_with("#include") ? line : "";
    const auto isIncluded = [&included](const char* name) { return contains(included, name); };
    const auto heavy = {"cooperative_groups", "cub/",  "cuda/",   "thrust/",
                        "curand_kernel",      "mma.h", "cuda_fp", "cuda_bf16",
                        "cuda_pipeline"};
    if (std::ranges::none_of(heavy, isIncluded))
        return precompilingOfPrelude(part, nameAndFlags);
    if (seen.insert(stableHash(included)).second)
        return {};
    static const TemporaryFolder folder;
    if (folder.path().empty())
        return {};
    return {precompilingFlags(folder.path(), stableHash(included))};
}

}  // namespace kernellab
