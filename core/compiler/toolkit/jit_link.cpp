#include "core/compiler/toolkit/jit_link.h"

#include "core/base/os/descriptor.h"
#include "core/base/os/shared_library.h"
#include "core/base/text/strings.h"
#include "core/base/text/utf8.h"
#include "core/compiler/toolkit/toolkit.h"

#include <fmt/core.h>
#include <nvJitLink.h>

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>

namespace kernellab {
namespace {

// clang-format off
#define KL_JIT_LINK_FUNCTIONS(X) \
    X(Create) X(Destroy) X(AddData) X(AddFile) X(Complete) X(GetLinkedCubinSize) X(GetLinkedCubin) \
    X(GetErrorLogSize) X(GetErrorLog) X(GetInfoLogSize) X(GetInfoLog)
// clang-format on

struct JitLinkApi {
#define KL_DECLARE(name) decltype(&nvJitLink##name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
    KL_JIT_LINK_FUNCTIONS(KL_DECLARE)
#undef KL_DECLARE
    std::vector<std::string> options;
};

Result<JitLinkApi> loadJitLink(const fs::path& path, const CudaRelease& release) {
    const auto library = SharedLibrary::open(path);
    if (!library)
        return fail("no-toolkit"_id, "nvJitLink cannot be loaded: " + library.error());
    JitLinkApi api{.options = release.jitLinkOptions};
    bool complete = true;
#define KL_BIND(name)                                                                                        \
    complete &= library->bind(api.name, ("__nvJitLink" #name + release.jitLinkSuffix).c_str());
    KL_JIT_LINK_FUNCTIONS(KL_BIND)
#undef KL_BIND
    if (!complete)
        return fail("no-toolkit"_id, fmt::format("{} lacks functions that CUDA {}'s nvJitLink has.",
                                                 path.string(), release.version.major));
    return api;
}

/// Every call is checked, since Complete succeeds even after an input was refused.
bool addAndComplete(const JitLinkApi& api, nvJitLinkHandle link, const std::vector<LinkInput>& inputs,
                    const fs::path& library) {
    for (const LinkInput& input : inputs) {
        const std::string terminated(asText(input.bytes));
        constexpr nvJitLinkInputType kTypes[] = {NVJITLINK_INPUT_CUBIN, NVJITLINK_INPUT_PTX,
                                                 NVJITLINK_INPUT_LTOIR};
        if (api.AddData(link, kTypes[static_cast<int>(input.kind)], terminated.c_str(),
                        terminated.size() + (input.kind == LinkInput::Kind::Ptx ? 1 : 0),
                        input.name.c_str()) != NVJITLINK_SUCCESS)
            return false;
    }
    return (library.empty() ||
            api.AddFile(link, NVJITLINK_INPUT_LIBRARY, library.c_str()) == NVJITLINK_SUCCESS) &&
           api.Complete(link) == NVJITLINK_SUCCESS;
}

/// Duplicate symbols and mismatched prototypes are reported as success, and named on standard error alone.
/// That belongs to the process, so links that overlap share one capture.
class LinkersErrorOutput {
public:
    LinkersErrorOutput() {
        const std::lock_guard lock(shared_.mutex);
        if (shared_.links++ == 0)
            shared_.capture.emplace(2);
    }
    LinkersErrorOutput(const LinkersErrorOutput&) = delete;
    LinkersErrorOutput& operator=(const LinkersErrorOutput&) = delete;
    ~LinkersErrorOutput() {
        const std::lock_guard lock(shared_.mutex);
        if (--shared_.links == 0)
            shared_.capture.reset();
    }

    std::string text() const { return shared_.capture->peek(); }

private:
    struct Shared {
        std::mutex mutex;
        std::optional<StreamCapture> capture;
        int links = 0;
    };

    static Shared& shared() {
        static auto* state = new Shared;  // An abandoned build may outlive main.
        return *state;
    }

    Shared& shared_ = shared();
};

LinkOutput linkOnce(const JitLinkApi& api, const std::vector<LinkInput>& inputs, const fs::path& library,
                    const Arch& arch, int maxRegisters, const LinkersErrorOutput& standardError) {
    const std::string archFlag = "-arch=" + arch.real().name();
    const std::string registersFlag = fmt::format("-maxrregcount={}", maxRegisters);
    std::vector flags{archFlag.c_str(), "-lineinfo", "-Xptxas=-v"};
    for (const std::string& option : api.options)
        flags.push_back(option.c_str());
    if (maxRegisters > 0)
        flags.push_back(registersFlag.c_str());
    if (std::ranges::count(inputs, LinkInput::Kind::LtoIr, &LinkInput::kind) > 0)
        flags.push_back("-lto");
    nvJitLinkHandle link = nullptr;
    LinkOutput output;
    output.succeeded = api.Create(&link, flags.size(), flags.data()) == NVJITLINK_SUCCESS;
    const std::unique_ptr<nvJitLinkHandle, decltype(api.Destroy)> owner(link ? &link : nullptr, api.Destroy);
    output.succeeded = output.succeeded && addAndComplete(api, link, inputs, library);

    std::size_t size = 0;
    const auto logFrom = [&](auto getSize, auto get) {
        std::string log(link && getSize(link, &size) == NVJITLINK_SUCCESS ? size + 1 : 0, '\0');
        if (log.size() > 1)
            get(link, log.data());
        return log.substr(0, log.find('\0'));
    };
    output.log = logFrom(api.GetErrorLogSize, api.GetErrorLog);
    output.info = logFrom(api.GetInfoLogSize, api.GetInfoLog);
    const std::string printed = standardError.text();
    output.log = toValidUtf8(output.log + "\n" + printed);
    for (const std::string_view line : split(printed, '\n'))
        output.succeeded &= !trim(line).starts_with("error") && !trim(line).starts_with("fatal");

    if (output.succeeded && api.GetLinkedCubinSize(link, &size) == NVJITLINK_SUCCESS) {
        output.cubin.resize(size);
        output.succeeded = api.GetLinkedCubin(link, output.cubin.data()) == NVJITLINK_SUCCESS;
    }
    return output;
}

}  // namespace

Result<LinkOutput> runJitLink(int cuda, const std::vector<LinkInput>& inputs, const Arch& arch,
                              bool withDevrt, int maxRegisters) {
    const Toolkit& toolkit = installedToolkit(cuda);
    KL_ASSIGN(const fs::path path, toolkit.nvJitLink.require());
    KL_ASSIGN(const JitLinkApi api, loadJitLink(path, toolkit.release));
    KL_ASSIGN(const fs::path library, withDevrt ? toolkit.cudadevrt.require() : fs::path());

    static std::shared_mutex turns;
    {
        const std::shared_lock together(turns);
        const LinkersErrorOutput standardError;
        LinkOutput output = linkOnce(api, inputs, library, arch, maxRegisters, standardError);
        if (output.succeeded || standardError.text().empty())
            return output;
    }
    // The complaint may have been of another link.
    const std::lock_guard alone(turns);
    return linkOnce(api, inputs, library, arch, maxRegisters, LinkersErrorOutput());
}

}  // namespace kernellab
