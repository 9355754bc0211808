#include "core/compiler/toolkit/nvrtc.h"

#include <algorithm>
#include <memory>
#include <mutex>

#include <fmt/core.h>
#include <re2/re2.h>

#include "core/base/os/system.h"
#include "core/base/text/embedded.h"
#include "core/base/text/strings.h"
#include "core/base/text/utf8.h"
#include "core/code/device_part/instances.h"
#include "core/code/device_part/library_headers.h"
#include "core/compiler/toolkit/nvrtc_library.h"
#include "core/compiler/toolkit/precompiling.h"
#include "core/compiler/toolkit/toolkit.h"

namespace kernellab {
namespace {

std::vector<const char*> pointersTo(const std::vector<std::string>& strings) {
    std::vector<const char*> pointers(strings.size());
    std::ranges::transform(strings, pointers.begin(), &std::string::c_str);
    return pointers;
}

constexpr const char* kPreludeName = "kernellab_prelude.h";

std::vector<std::string> nvrtcFlags(const SourceFile& source, const DevicePart& part,
                                    const BuildOptions& options) {
    std::vector<std::string> flags = installedToolkit(options.cuda).release.nvrtcOptions;
    Arch arch = options.arch;
    arch.isVirtual |= options.stopsAtPtx;
    flags.push_back("-arch=" + arch.name());
    flags.push_back("-std=" + options.standard);
    flags.emplace_back(options.debugInfo ? "-G" : "-lineinfo");
    flags.emplace_back("--ptxas-options=-v");  // The only source of the spills.
    const std::pair<bool, std::string> optional[] = {
        {options.rdc, "-rdc=true"},
        {options.fastMath, "--use_fast_math"},
        {options.maxRegisters > 0, fmt::format("--maxrregcount={}", options.maxRegisters)},
        {part.hasHostCode || part.keepsUnmarkedFunctions, "-default-device"},
        {!part.prelude.empty(), fmt::format("--pre-include={}", kPreludeName)}};
    for (const auto& [isWanted, flag] : optional)
        if (isWanted)
            flags.push_back(flag);
    // The user's folders come first, or a toolkit header could shadow theirs.
    flags.push_back("-I" + (source.folder().empty() ? "." : source.folder().string()));
    for (const std::string& folder : options.includeFolders)
        flags.push_back("-I" + folder);
    for (const std::string& folder : installedToolkit(options.cuda).includeFolders())
        flags.push_back("-I" + folder);
    for (const std::string& define : macrosToPass(options))
        flags.push_back("-D" + define);
    return flags;
}

struct InMemoryHeaders {
    std::vector<std::string> names, texts;

    void add(const std::string& name, std::string text) {
        if (std::ranges::find(names, name) == names.end()) {
            names.push_back(name);
            texts.push_back(std::move(text));
        }
    }
};

/// Under NVRTC, libcu++ makes int64_t a long long, which clashes with <cstdint>'s and with nvcc's names. Only
/// its own header can open its private namespace, so that is kept, with the types and limits of <cstdint>.
std::string withIntegersOfLinux(std::string libraryHeader) {
    static const RE2 typeAlias(R"((?m)^using u?int\w*_t *=.*$)");
    static const RE2 macro(R"((?m)^# *define (\w+).*$)");
    RE2::GlobalReplace(&libraryHeader, typeAlias, "");
    RE2::GlobalReplace(&libraryHeader, macro, "#ifndef \\1\n\\0\n#endif");
    return "#include <cuda/std/climits>\n#include <cstdint>\n" + libraryHeader;
}

/// The helpers of cuda_pipeline.h and cuda_awbarrier.h have integers of their own too.
void addAsyncHelpers(const Toolkit& toolkit, InMemoryHeaders& headers) {
    static const RE2 integer(R"((?m)^typedef .* uint\w+_t;)");
    for (const char* name : {"cuda_pipeline_helpers.h", "cuda_awbarrier_helpers.h"}) {
        for (const std::string& folder : toolkit.includeFolders()) {
            if (Result<std::string> text = readFile(fs::path(folder) / name, 1 << 20)) {
                RE2::GlobalReplace(&*text, integer, "#include <cstdint>");
                headers.add(name, std::move(*text));
            }
        }
    }
}

const InMemoryHeaders& mendedHeadersOf(const Toolkit& toolkit) {
    static std::mutex mutex;
    static std::map<const Toolkit*, InMemoryHeaders> known;
    const std::lock_guard lock(mutex);
    const auto [entry, isNew] = known.try_emplace(&toolkit);
    if (!isNew)
        return entry->second;
    constexpr const char* kIntegers = "cuda/std/cstdint";
    if (const Result<std::string> text = readFile(toolkit.cccl.path / kIntegers, 1 << 20))
        entry->second.add(kIntegers, withIntegersOfLinux(*text));
    // CUDA 12's takes them from here, as it takes them from <cstdint> under nvcc.
    if (constexpr const char* kPrelude = "cuda/std/__cuda/cstdint_prelude.h";
        isFile(toolkit.cccl.path / kPrelude))
        entry->second.add(kPrelude, "#include <cuda/std/climits>\n#include <cstdint>\n");
    addAsyncHelpers(toolkit, entry->second);
    return entry->second;
}

InMemoryHeaders inMemoryHeaders(const DevicePart& part, const BuildOptions& options) {
    InMemoryHeaders headers;
    headers.add(kPreludeName, part.prelude);
    for (std::size_t index = 0; const SourceFile& header : part.headers)
        headers.add(nameToInclude(header, index++), lineDirective(header.name) + header.text + "\n");
    for (const auto& [name, text] : standInHeaders())
        headers.add(name, std::string(text));
    const InMemoryHeaders& mended = mendedHeadersOf(installedToolkit(options.cuda));
    for (std::size_t i = 0; i < mended.names.size(); ++i)
        headers.add(mended.names[i], mended.texts[i]);
    return headers;
}

template <class GetSize, class Get>
std::string fetch(nvrtcProgram program, GetSize getSize, Get get) {
    std::size_t size = 0;
    std::string bytes(getSize(program, &size) == NVRTC_SUCCESS ? size : 0, '\0');
    if (!bytes.empty())
        get(program, bytes.data());
    return bytes;
}

std::string upToNul(const std::string& text) {
    return text.substr(0, text.find('\0'));
}

std::string withMainRestored(const std::string& text) {
    return replaceAll(text, fmt::format("Z4{}vE", kMainStandIn), "Z4mainE");
}

Result<NvrtcOutput> compileWith(const NvrtcApi& api, const SourceFile& source, const DevicePart& part,
                                const BuildOptions& options, const std::vector<std::string>& moreFlags,
                                const std::string& sourcePrefix = {}) {
    const InMemoryHeaders inMemory = inMemoryHeaders(part, options);
    nvrtcProgram program = nullptr;
    nvrtcResult status =
        api.CreateProgram(&program, (sourcePrefix + part.text + "\n").c_str(),
                          nameForCompiler(source.name).c_str(), static_cast<int>(inMemory.names.size()),
                          pointersTo(inMemory.texts).data(), pointersTo(inMemory.names).data());
    if (status != NVRTC_SUCCESS)
        return fail("no-toolkit"_id, fmt::format("NVRTC could not start: {}.", api.GetErrorString(status)));
    const std::unique_ptr<nvrtcProgram, decltype(api.DestroyProgram)> owner(&program, api.DestroyProgram);

    for (const auto* expressions : {&options.instantiate, &part.instances})
        for (const std::string& expression : *expressions)
            api.AddNameExpression(program, expression.c_str());
    std::vector<std::string> flags = nvrtcFlags(source, part, options);
    flags.insert(flags.end(), moreFlags.begin(), moreFlags.end());
    // NVRTC recurses once for each level of nesting. Only the pages that it touches cost memory.
    runWithStack(std::size_t{256} << 20, [&] {
        status = api.CompileProgram(program, static_cast<int>(flags.size()), pointersTo(flags).data());
    });

    NvrtcOutput output;
    output.log = toValidUtf8(upToNul(fetch(program, api.GetProgramLogSize, api.GetProgramLog)));
    output.log = replaceAll(output.log, nameForCompiler(source.name), source.name);
    for (const SourceFile& header : part.headers)
        output.log = replaceAll(output.log, nameForCompiler(header.name), header.name);
    output.succeeded = status == NVRTC_SUCCESS;
    if (!output.succeeded) {
        if (trim(output.log).empty())
            output.log = fmt::format("error: {}", api.GetErrorString(status));
        return output;
    }
    output.ptx = upToNul(fetch(program, api.GetPTXSize, api.GetPTX));
    const std::string cubin = fetch(program, api.GetCUBINSize, api.GetCUBIN);
    output.cubin.assign(cubin.begin(), cubin.end());
    if (std::string restored = withMainRestored(output.ptx); restored != output.ptx) {
        output.ptx = std::move(restored);
        output.cubin.clear();
    }
    const std::string ltoIr = fetch(program, api.GetLTOIRSize, api.GetLTOIR);
    output.ltoIr.assign(ltoIr.begin(), ltoIr.end());
    for (const auto* expressions : {&options.instantiate, &part.instances})
        for (const std::string& expression : *expressions)
            if (const char* lowered = nullptr;
                api.GetLoweredName(program, expression.c_str(), &lowered) == NVRTC_SUCCESS)
                output.loweredNames[expression] = lowered;
    return output;
}

}  // namespace

Result<NvrtcOutput> runNvrtc(const SourceFile& source, const DevicePart& part, const BuildOptions& options) {
    KL_ASSIGN(const std::shared_ptr<const NvrtcApi> api, borrowNvrtc(options.cuda));
    // A precompiled header holds addresses of the library that made it.
    const Precompiling precompiling =
        api->isCopy || !options.precompiles
            ? Precompiling()
            : precompilingFor(part, source.name + join(nvrtcFlags(source, part, options), "\n"));
    KL_ASSIGN(NvrtcOutput output,
              compileWith(*api, source, part, options, precompiling.flags, precompiling.sourcePrefix));
    // -dlto gives no PTX, which the rest of the lab rests on, so it takes a compile of its own.
    if (options.lto && output.succeeded) {
        KL_ASSIGN(NvrtcOutput intermediate, compileWith(*api, source, part, options, {"-dlto"}));
        if (!intermediate.succeeded)
            return intermediate;
        output.ltoIr = std::move(intermediate.ltoIr);
    }
    return output;
}

Result<std::vector<int>> supportedSms(int cuda) {
    KL_ASSIGN(const NvrtcApi api, nvrtcApi(cuda));
    int count = 0;
    api.GetNumSupportedArchs(&count);
    std::vector<int> sms(count);
    api.GetSupportedArchs(sms.data());
    std::ranges::sort(sms);
    return sms;
}

Result<std::string> nvrtcVersionText(int cuda) {
    KL_ASSIGN(const NvrtcApi api, nvrtcApi(cuda));
    int major = 0;
    int minor = 0;
    api.Version(&major, &minor);
    return fmt::format("{}.{}", major, minor);
}

}  // namespace kernellab
