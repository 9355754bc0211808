#include "core/compiler/toolkit/nvrtc_library.h"

#include "core/base/os/shared_library.h"
#include "core/base/os/system.h"
#include "core/compiler/toolkit/toolkit.h"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>

namespace kernellab {
namespace {

Result<NvrtcApi> loadNvrtc(int cuda, bool asCopy) {
    KL_ASSIGN(const fs::path path, installedToolkit(cuda).nvrtc.require());
    const auto library = asCopy ? SharedLibrary::openCopy(path) : SharedLibrary::open(path);
    if (!library)
        return fail("no-toolkit"_id, "NVRTC cannot be loaded: " + library.error());
    keepFreedMemory();
    NvrtcApi api{.isCopy = asCopy};
    bool complete = true;
#define KL_BIND(name) complete &= library->bind(api.name, "nvrtc" #name);
    KL_NVRTC_FUNCTIONS(KL_BIND)
#undef KL_BIND
    if (!complete)
        return fail("no-toolkit"_id,
                    fmt::format("{} lacks functions that NVRTC should have.", path.string()));
    // NVRTC opens this by its bare name, which the loader only finds once it is loaded.
    int major = 0;
    int minor = 0;
    api.Version(&major, &minor);
    (void)SharedLibrary::open(fs::path(canonicalName(path)).parent_path() /
                              fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));
    return api;
}

struct NvrtcInstance {
    NvrtcApi api;
    std::optional<std::chrono::steady_clock::time_point> busySince{};
};

struct NvrtcShelf {
    std::mutex mutex;
    std::condition_variable returned;
    std::list<NvrtcInstance> instances;
};

NvrtcShelf& shelfOf(int major) {
    static auto* const kShelves = [] {  // An abandoned build may outlive main.
        auto* shelves = new std::map<int, NvrtcShelf>;
        for (const int known : cudaMajors())
            shelves->try_emplace(known);
        return shelves;
    }();
    return kShelves->at(major);
}

}  // namespace

Result<NvrtcApi> nvrtcApi(int cuda) {
    return loadNvrtc(cuda, false);  // The loader knows a library that it has already.
}

Result<std::shared_ptr<const NvrtcApi>> borrowNvrtc(int cuda) {
    constexpr std::chrono::seconds kLongCompile(1);
    KL_CHECK(installedToolkit(cuda).nvrtc.require());
    NvrtcShelf& shelf = shelfOf(installedToolkit(cuda).release.version.major);
    std::unique_lock lock(shelf.mutex);
    const auto findIdle = [&shelf] {
        return std::ranges::find_if(shelf.instances, [](const NvrtcInstance& one) { return !one.busySince; });
    };
    if (!shelf.instances.empty() && findIdle() == shelf.instances.end()) {
        const auto latest = std::ranges::max_element(shelf.instances, {}, &NvrtcInstance::busySince);
        shelf.returned.wait_until(lock, *latest->busySince + kLongCompile,
                                  [&] { return findIdle() != shelf.instances.end(); });
    }
    if (findIdle() == shelf.instances.end()) {
        KL_ASSIGN(const NvrtcApi api, loadNvrtc(cuda, !shelf.instances.empty()));
        shelf.instances.push_back({api});
    }
    NvrtcInstance& instance = *findIdle();
    instance.busySince = std::chrono::steady_clock::now();
    return std::shared_ptr<const NvrtcApi>(&instance.api, [&instance, &shelf](const NvrtcApi* /*api*/) {
        const std::lock_guard returning(shelf.mutex);
        instance.busySince.reset();
        shelf.returned.notify_all();
    });
}

}  // namespace kernellab
