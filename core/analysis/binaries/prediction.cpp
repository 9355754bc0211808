#include "core/analysis/binaries/prediction.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace kernellab {

namespace {

/// The newest PTX that each release reads, from the PTX manual's history.
int newestPtxOf(int driverVersion) {
    constexpr std::pair<int, int> kReleases[] = {{100, 63}, {101, 64}, {102, 65}, {110, 70}, {111, 71},
                                                 {112, 72}, {113, 73}, {114, 74}, {115, 75}, {116, 76},
                                                 {117, 77}, {118, 78}, {120, 80}, {121, 81}, {122, 82},
                                                 {123, 83}, {124, 84}, {125, 85}, {128, 87}, {129, 88}};
    int newest = 0;
    for (const auto& [release, ptx] : kReleases)
        newest = release <= driverVersion ? ptx : newest;
    return driverVersion >= 130 ? driverVersion - 40 : newest;
}

std::string someOf(const std::vector<std::string>& names) {
    constexpr std::size_t kMost = 6;
    const std::vector<std::string> first(
        names.begin(), names.begin() + static_cast<std::ptrdiff_t>(std::min(kMost, names.size())));
    return join(first, ", ") +
           (names.size() > kMost ? fmt::format(" and {} more", withCommas(names.size() - kMost)) : "");
}

Finding notLinked(const std::string& subject, const std::vector<std::string>& lacks) {
    return error("module-not-linked"_id,
                 fmt::format("{} uses {}, which the image leaves undefined: it was never device-linked.",
                             subject, someOf(lacks)));
}

Finding notPlaced(const std::string& subject) {
    return error("module-not-linked"_id,
                 subject + " uses a variable, shared memory or a call to the driver, and in "
                           "relocatable code only a device link gives those their places.");
}

bool isKnownAs(const std::string& symbol, const std::string& name) {
    const std::string bare = name.substr(0, name.find_first_of("<("))
                                 .substr(name.substr(0, name.find_first_of("<(")).rfind(':') + 1);
    if (!contains(symbol, bare))
        return false;
    // nvcc puts a prefix on what is static, and the linker a suffix on its clones.
    const std::string plain = symbol.substr(
        symbol.starts_with("__nv_static") && contains(symbol, "__Z") ? symbol.find("__Z") + 1 : 0);
    return parseFunctionName(plain.substr(0, plain.find('$'))).bareName() == bare ||
           plain.substr(0, plain.find('$')) == name;
}

Finding whyNotFound(const Inspection& binary, const ImageContents& contents, const std::string& name) {
    std::vector<std::string> mangled;
    std::optional<SymbolKind> other;
    for (const CubinSymbol& symbol : contents.symbols) {
        if (symbol.kind == SymbolKind::Kernel && isKnownAs(symbol.name, name))
            mangled.push_back(symbol.name);
        else if (symbol.kind != SymbolKind::Kernel && (symbol.name == name || isKnownAs(symbol.name, name)))
            other = std::min(other.value_or(symbol.kind), symbol.kind);
    }
    if (!mangled.empty())
        return error("mangled-name"_id,
                     fmt::format("'{}' is in the module under its C++ symbol: {}.", name, someOf(mangled)),
                     {},
                     fmt::format("Look up \"{}\", which is {}, or declare the kernel extern \"C\".",
                                 mangled[0], demangle(mangled[0])));
    std::vector<std::string> kernels;
    for (const BinarySymbol& symbol : binary.symbols) {
        if (symbol.kind == SymbolKind::Kernel)
            kernels.push_back(symbol.name);
        // The linker may have dropped it from the image that the GPU takes, and the PTX still has it.
        else if (symbol.kind == SymbolKind::Function && isKnownAs(symbol.name, name))
            other = SymbolKind::Function;
    }
    if (other == SymbolKind::Function)
        return error("device-function-not-kernel"_id,
                     fmt::format("'{}' is a __device__ function, and only kernels can be looked up.", name));
    std::vector<std::string> spellings;
    for (const std::string& kernel : kernels)
        if (kernel != name && spellings.size() < 20'000)
            spellings.push_back(shortName(kernel));
    return error(
        "kernel-not-in-module"_id,
        other == SymbolKind::Variable
            ? fmt::format("'{}' is a variable: cuModuleGetGlobal finds those.", name)
            : fmt::format("The image for this GPU has no kernel '{}'.{}", name, suggestion(name, spellings)),
        {},
        fmt::format("{} A __device__ function that was inlined leaves no name behind.",
                    kernels.empty() ? "The file has no kernels."
                                    : "The file's kernels: " + someOf(kernels) + "."));
}

Prediction predictForModule(const Inspection& binary, std::span<const Inspection::Image> module,
                            const LookUp& wanted) {
    const Inspection::Image* image = imageForGpu(module, wanted.gpuSm);
    if (!image) {
        std::set<std::string> archs;
        for (const Inspection::Image& other : binary.images)
            archs.insert((other.stored.kind == DeviceImage::Kind::Lto ? "LTO code for " : "") +
                         other.stored.arch.name());
        return {
            module[0].stored.kind == DeviceImage::Kind::Ptx && binary.format == "PTX"
                ? "CUDA_ERROR_INVALID_PTX"
                : "CUDA_ERROR_NO_BINARY_FOR_GPU",
            {},
            {error("no-binary-for-gpu"_id,
                   fmt::format("Nothing in it runs on {}: it has {}.", Arch{wanted.gpuSm}.name(),
                               join({archs.begin(), archs.end()}, ", ")),
                   {},
                   fmt::format("Build it again with: -gencode 'arch=compute_{0},code=[sm_{0},compute_{0}]'",
                               wanted.gpuSm))}};
    }
    const Result<ImageContents> contents = binary.contentsOf(*image);
    if (!contents)
        return {"CUDA_ERROR_INVALID_IMAGE", {}, contents.error()};
    if (const int newest = newestPtxOf(wanted.driverVersion); contents->ptxVersion > newest)
        return {"CUDA_ERROR_UNSUPPORTED_PTX_VERSION",
                {},
                {error("ptx-too-new"_id,
                       fmt::format(
                           "The PTX is of version {:.1f}, and a driver for CUDA {:.1f} reads up to {:.1f}.",
                           contents->ptxVersion / 10.0, wanted.driverVersion / 10.0, newest / 10.0))}};
    const auto lacking = std::ranges::find_if(
        contents->symbols, [](const CubinSymbol& symbol) { return !symbol.lacks.empty(); });
    if (lacking != contents->symbols.end() && image->stored.kind == DeviceImage::Kind::Ptx)
        return {
            "CUDA_ERROR_INVALID_PTX", {}, {notLinked("'" + shortName(lacking->name) + "'", lacking->lacks)}};
    if (wanted.name.empty()) {
        Prediction prediction;
        if (lacking != contents->symbols.end())
            prediction.findings
                .emplace_back(
                    notLinked("It loads, but '" + shortName(lacking->name) + "' will not be found. That",
                              lacking->lacks))
                .severity = Severity::Warning;
        else if (const auto unplaced = std::ranges::find_if(contents->symbols,
                                                            [](const CubinSymbol& symbol) {
                                                                return symbol.kind == SymbolKind::Kernel &&
                                                                       symbol.needsLink;
                                                            });
                 unplaced != contents->symbols.end())
            prediction.findings
                .emplace_back(notPlaced("It loads, but the look-up of '" + shortName(unplaced->name) +
                                        "' will fail. That"))
                .severity = Severity::Warning;
        return prediction;
    }
    const auto kernel = std::ranges::find_if(contents->symbols, [&](const CubinSymbol& symbol) {
        return symbol.kind == SymbolKind::Kernel && symbol.name == wanted.name;
    });
    if (kernel != contents->symbols.end() && kernel->lacks.empty() && kernel->needsLink)
        return {"CUDA_SUCCESS", "CUDA_ERROR_INVALID_IMAGE", {notPlaced("'" + wanted.name + "'")}};
    // Relocatable code keeps its functions' symbols, and the driver hands those out too.
    const auto isThatFunction = [&wanted](const CubinSymbol& symbol) {
        return symbol.kind == SymbolKind::Function && symbol.name == wanted.name;
    };
    if (image->stored.kind == DeviceImage::Kind::Cubin &&
        std::ranges::any_of(contents->symbols, isThatFunction))
        return {"CUDA_SUCCESS",
                "CUDA_SUCCESS",
                {error("device-function-not-kernel"_id,
                       fmt::format("'{}' is a __device__ function. The look-up finds it in relocatable code, "
                                   "but it is no kernel to launch.",
                                   wanted.name))}};
    if (kernel != contents->symbols.end() && kernel->lacks.empty())
        return {"CUDA_SUCCESS", "CUDA_SUCCESS"};
    Findings findings{kernel == contents->symbols.end() ? whyNotFound(binary, *contents, wanted.name)
                                                        : notLinked("'" + wanted.name + "'", kernel->lacks)};
    // The right name would fail too.
    for (const CubinSymbol& symbol : contents->symbols)
        if (findings.back().id == "mangled-name"_id && !symbol.lacks.empty() &&
            isKnownAs(symbol.name, wanted.name))
            findings.push_back(notLinked("'" + symbol.name + "'", symbol.lacks));
    return {"CUDA_SUCCESS", "CUDA_ERROR_NOT_FOUND", findings};
}

bool mentionsName(const Inspection& binary, std::span<const Inspection::Image> module,
                  const std::string& name) {
    const auto contents = binary.contentsOf(*std::ranges::min_element(
        module, {}, [](const Inspection::Image& image) { return image.stored.kind; }));
    return contents && std::ranges::any_of(contents->symbols, [&name](const CubinSymbol& symbol) {
               return symbol.kind != SymbolKind::Undefined &&
                      (symbol.name == name || isKnownAs(symbol.name, name));
           });
}

}  // namespace

std::string describe(const Prediction& prediction) {
    return fmt::format("On {} with a driver for CUDA {:.1f}, cuModuleLoad would return {}",
                       Arch{prediction.assumed.gpuSm}.name(), prediction.assumed.driverVersion / 10.0,
                       prediction.load) +
           (prediction.lookUp.empty() ? "." : ", and cuModuleGetFunction " + prediction.lookUp + ".");
}

std::optional<int> parseCudaVersion(std::string_view text) {
    const std::vector<std::string_view> parts = split(trim(text), '.');
    const std::int64_t major = parts.empty() ? 0 : parseInteger(parts[0]).value_or(0);
    const std::int64_t minor = parts.size() > 1 ? parseInteger(parts[1]).value_or(-1) : 0;
    return major >= 10 && major <= 30 && minor >= 0 && minor <= 9
               ? std::optional(static_cast<int>(major * 10 + minor))
               : std::nullopt;
}

Prediction predictLookUp(const Inspection& binary, const LookUp& wanted) {
    // What a device link has already taken in is not loaded.
    const bool wasLinked =
        binary.format != "archive" && std::ranges::any_of(binary.images, [](const Inspection::Image& image) {
            return !image.stored.isLinkerInput;
        });
    auto modules = modulesOf(binary);
    std::erase_if(modules,
                  [wasLinked](const auto& module) { return wasLinked && module[0].stored.isLinkerInput; });
    if (modules.empty())
        return {"CUDA_ERROR_INVALID_IMAGE",
                {},
                {error("no-kernels"_id, "The file holds no device code.", {binary.name},
                       "Inspect the file that nvcc built from the .cu source.")},
                wanted};
    auto best = std::ranges::find_if(
        modules, [&](const auto& module) { return imageForGpu(module, wanted.gpuSm) != nullptr; });
    best = best == modules.end() ? modules.begin() : best;
    Prediction prediction = predictForModule(binary, *best, wanted);
    const bool isInFile =
        !wanted.name.empty() && std::ranges::any_of(binary.symbols, [&](const BinarySymbol& symbol) {
            return symbol.name == wanted.name || isKnownAs(symbol.name, wanted.name);
        });
    for (auto module = modules.begin();
         isInFile && prediction.lookUp != "CUDA_SUCCESS" && module != modules.end(); ++module)
        if (module != best && mentionsName(binary, *module, wanted.name))
            if (Prediction other = predictForModule(binary, *module, wanted);
                !other.lookUp.empty() || prediction.findings[0].id == "kernel-not-in-module"_id)
                prediction = std::move(other);
    for (Finding& finding : prediction.findings)
        finding.where.file = binary.name;
    prediction.assumed = wanted;
    return prediction;
}

}  // namespace kernellab
