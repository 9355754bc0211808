#include "core/analysis/binaries/inspection.h"

#include "core/analysis/listing/sass_listing.h"
#include "core/base/text/encoding.h"
#include "core/base/text/strings.h"
#include "core/base/text/utf8.h"
#include "core/code/binary/container.h"
#include "core/code/ptx/device_runtime.h"
#include "core/code/ptx/parser.h"
#include "core/code/ptx/scanner.h"
#include "core/compiler/program/link_log.h"
#include "core/compiler/toolkit/choice.h"
#include "core/compiler/toolkit/jit_link.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <future>
#include <unordered_map>

namespace kernellab {

namespace {

/// The declarations alone, which are a small part of a library's PTX.
std::string withEmptyBodies(std::string_view text) {
    std::string outline;
    std::size_t copied = 0;
    int depth = 0;
    bool isBody = false;
    for (std::size_t at = 1; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '"' || (c == '/' && text[at - 1] == '/')) {
            at = std::min(text.find(c == '"' ? '"' : '\n', at + 1), text.size());
        } else if (c == '{' && depth++ == 0 && text[at - 1] == '\n') {
            isBody = true;
            outline += text.substr(copied, at + 1 - copied);
        } else if (c == '}' && --depth == 0 && std::exchange(isBody, false)) {
            copied = at;
        }
    }
    return outline.append(text.substr(copied));
}

Result<ImageContents> contentsOfPtx(std::string_view text) {
    const Result<ptx::Module> module = ptx::Scanner(text).peek() == ".version"
                                           ? ptx::parse(text)
                                           : fail("invalid-image"_id, "it does not start with .version");
    const auto arch =
        module ? parseArch(module->target.substr(0, module->target.find_first_of(", "))) : std::nullopt;
    if (!arch)
        return fail("invalid-image"_id,
                    "This is neither a binary with device code nor readable PTX: " +
                        (module ? "it has no .target." : module.error()[0].message),
                    module ? Location() : module.error()[0].where);
    ImageContents contents{
        {arch->sm, true, arch->suffix},
        true,
        static_cast<int>(parseInteger(replaceAll(module->version, ".", "")).value_or(0) % 10000),
        {}};
    ptx::ReferenceGraph references;
    references.add(*module);
    std::set<std::string> defined;
    std::set<std::string> undefined;
    for (const ptx::Function& function : module->functions)
        (function.hasBody ? defined : undefined).insert(function.name);
    std::erase_if(undefined, [&](const std::string& name) {
        return defined.contains(name) || module->aliases.contains(name);
    });
    for (const ptx::Variable& variable : module->variables) {
        if (variable.linkage == ptx::Linkage::External && variable.space != ptx::Space::Shared)
            undefined.insert(variable.name);
        else
            contents.symbols.push_back({variable.name, SymbolKind::Variable, variable.bytes()});
    }
    for (const ptx::Function& function : module->functions) {
        if (!function.hasBody)
            continue;
        CubinSymbol& symbol = contents.symbols.emplace_back(
            CubinSymbol{function.name, function.isKernel ? SymbolKind::Kernel : SymbolKind::Function});
        for (const std::string& name :
             undefined.empty() ? std::set<std::string>() : references.reachedFrom(function.name))
            if (undefined.contains(name) && !isFilledByDriver(name))
                symbol.lacks.push_back(name);
        contents.isLinked &= symbol.lacks.empty();
    }
    for (const std::string& name : undefined)
        contents.symbols.push_back({name, SymbolKind::Undefined});
    return contents;
}

}  // namespace

/// Bodies are read only if it matters who uses an undefined name.
Result<ImageContents> contentsOfCompiledPtx(std::string_view text) {
    Result<ImageContents> outline = contentsOfPtx(withEmptyBodies(text));
    const auto isMissing = [](const CubinSymbol& symbol) {
        return symbol.kind == SymbolKind::Undefined && !isFilledByDriver(symbol.name);
    };
    return outline && std::ranges::none_of(outline->symbols, isMissing) ? std::move(outline)
                                                                        : contentsOfPtx(text);
}

bool isRuntimesOwn(std::string_view name) {
    return contains(name, "cuda_device_runtime_") || isCompilersOwn(name);
}

std::string_view nameOf(DeviceImage::Kind kind) {
    return kind == DeviceImage::Kind::Cubin ? "cubin" : kind == DeviceImage::Kind::Ptx ? "ptx" : "lto";
}

Result<std::string> Inspection::bytesOf(const Image& image) const {
    if (format != "PTX" || file->size() > kMaxImageBytes)
        return readImage(*file, image.stored);
    // A file of PTX is text as people save it.
    std::string bytes = file->read(0, file->size());
    const Result<DecodedText> decoded = decodeText(bytes, name);
    return decoded ? decoded->text : bytes.substr(0, bytes.find('\0'));
}

Result<ImageContents> Inspection::contentsOf(const Image& image) const {
    if (image.stored.kind == DeviceImage::Kind::Lto)
        return ImageContents{image.stored.arch, false};
    KL_ASSIGN(const std::string bytes, bytesOf(image));
    if (image.stored.kind == DeviceImage::Kind::Ptx)
        return format == "PTX" ? contentsOfPtx(bytes) : contentsOfCompiledPtx(bytes);
    KL_ASSIGN(Cubin cubin, readCubin(asBytes(bytes)));
    return ImageContents{{cubin.sm, false, cubin.isArchSpecific ? 'a' : image.stored.arch.suffix},
                         cubin.isLinked,
                         0,
                         std::move(cubin.symbols)};
}

Result<Inspection> inspectBinary(InputFile file, const std::string& name, const std::stop_token& stop) {
    const auto inFile = [&name](Findings findings) {
        findings[0].where.file = name;
        return Failure(std::move(findings));
    };
    Result<Container> container = readContainer(file);
    if (!container)
        return inFile(container.error());
    Inspection binary{name, container->format, std::make_shared<InputFile>(std::move(file))};
    std::unordered_map<std::string, SymbolKind> kinds;
    for (DeviceImage& stored : container->images)
        binary.images.push_back({std::move(stored)});
    // Unpacking takes most of the time. Few images are read ahead, since each is held whole.
    constexpr std::size_t kReadAhead = 4;
    std::deque<std::future<Result<ImageContents>>> ahead;
    std::size_t started = 0;
    for (Inspection::Image& image : binary.images) {
        if (stop.stop_requested())
            return fail("stopped"_id, "Stopped.");
        while (ahead.size() < kReadAhead && started < binary.images.size())
            ahead.push_back(std::async(std::launch::async, [&binary, next = started++] {
                return binary.contentsOf(binary.images[next]);
            }));
        Result<ImageContents> contents = ahead.front().get();
        ahead.pop_front();
        if (!contents)
            return inFile(contents.error());
        image.stored.arch = contents->arch;
        image.isLinked = contents->isLinked;
        for (CubinSymbol& symbol : contents->symbols) {
            if (isRuntimesOwn(symbol.name))
                continue;
            image.kernels += symbol.kind == SymbolKind::Kernel ? 1 : 0;
            SymbolKind& kind = kinds.try_emplace(std::move(symbol.name), symbol.kind).first->second;
            kind = std::min(kind, symbol.kind);
        }
    }
    for (const auto& [symbol, kind] : kinds)
        binary.symbols.push_back({toValidUtf8(symbol), kind});
    std::ranges::sort(binary.symbols, {},
                      [](const BinarySymbol& symbol) { return std::tie(symbol.kind, symbol.name); });
    return binary;
}

Result<Listing> listImage(const Inspection& binary, const Inspection::Image& image,
                          const std::stop_token& stop) {
    if (image.stored.kind == DeviceImage::Kind::Lto)
        return fail(
            "not-built"_id,
            "This is intermediate code for link-time optimisation, which has no listing until it is linked.");
    KL_ASSIGN(const std::string bytes, binary.bytesOf(image));
    if (image.stored.kind == DeviceImage::Kind::Ptx) {
        Listing listing{toValidUtf8(bytes)};
        for (const ptx::Function& function : ptx::parse(listing.text).value_or(ptx::Module()).functions)
            if (function.hasBody)
                listing.parts.push_back({function.name, function.text});
        return listing;
    }
    KL_ASSIGN(const Cubin cubin, readCubin(asBytes(bytes)));
    constexpr std::size_t kMostFunctions = 5000;  // Their indices are one argument of nvdisasm.
    std::vector<int> functions;
    for (const CubinSymbol& symbol : cubin.symbols)
        if (symbol.kind <= SymbolKind::Function && !isRuntimesOwn(symbol.name) &&
            ptx::runtimeCallOf(symbol.name).empty() && functions.size() < kMostFunctions)
            functions.push_back(symbol.index);
    return disassemble(asBytes(bytes), functions, stop);
}

std::vector<std::span<const Inspection::Image>> modulesOf(const Inspection& binary) {
    std::vector<std::span<const Inspection::Image>> modules;
    for (auto first = binary.images.begin(), end = first; first != binary.images.end(); first = end) {
        end = std::find_if(first, binary.images.end(), [first](const Inspection::Image& image) {
            return image.stored.module != first->stored.module;
        });
        modules.emplace_back(first, end);
    }
    return modules;
}

const Inspection::Image* imageForGpu(std::span<const Inspection::Image> module, int gpuSm) {
    const auto merit = [](const Inspection::Image& image) {
        return std::pair(!image.stored.arch.isVirtual, image.stored.arch.sm);
    };
    const Inspection::Image* best = nullptr;
    for (const Inspection::Image& image : module)
        if (image.stored.kind != DeviceImage::Kind::Lto && image.stored.arch.runsOn(gpuSm) &&
            (!best || merit(image) > merit(*best)))
            best = &image;
    return best;
}

Result<Bytes> linkBinary(const Inspection& binary, int gpuSm) {
    const bool hasLinkerInputs = std::ranges::any_of(
        binary.images, [](const Inspection::Image& image) { return image.stored.isLinkerInput; });
    std::deque<std::string> contents;
    std::vector<LinkInput> inputs;
    Arch arch{gpuSm};
    for (const auto& module : modulesOf(binary)) {
        const Inspection::Image* image = imageForGpu(module, gpuSm);
        const bool isPtx = image && image->stored.kind == DeviceImage::Kind::Ptx;
        if (!image || (image->isLinked && !isPtx) || image->stored.isLinkerInput != hasLinkerInputs)
            continue;
        KL_ASSIGN(contents.emplace_back(), binary.bytesOf(*image));
        // A host file may hold cudadevrt's own input, which the link adds anyway.
        if (contains(contents.back(), "cuda_device_runtime_cu"))
            continue;
        arch = isPtx ? Arch{arch.sm, false, image->stored.arch.suffix} : image->stored.arch;
        inputs.push_back({image->stored.member.empty() ? binary.name : image->stored.member,
                          asBytes(contents.back()), isPtx ? LinkInput::Kind::Ptx : LinkInput::Kind::Cubin});
    }
    if (inputs.empty())
        return fail("wrong-call"_id, fmt::format("The file has no unlinked code for {}.", arch.name()),
                    {binary.name}, "Choose the arch of an image that is not linked.");
    const TargetWish wish{.arch = arch};
    if (Findings unbuildable = checkArch(wish, {binary.name}); hasErrors(unbuildable))
        return Failure(std::move(unbuildable));
    KL_ASSIGN(LinkOutput output, runJitLink(chooseTarget(wish).cuda, inputs, arch, true));
    if (!output.succeeded)
        return Failure(readLinkLog(output.log, {}));
    return std::move(output.cubin);
}

}  // namespace kernellab
