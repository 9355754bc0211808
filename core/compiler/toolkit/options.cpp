#include "core/compiler/toolkit/options.h"

#include "core/base/text/strings.h"
#include "core/compiler/toolkit/toolkit.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace kernellab {

std::vector<std::string> macrosToPass(const BuildOptions& options) {
    const std::pair<std::string_view, int> usual[] = {
        {"CUDA_VERSION", installedToolkit(options.cuda).release.version.number()},
        {"__linux__", 1},
        {"__unix__", 1}};
    std::vector<std::string> macros = options.defines;
    for (const auto& [name, value] : usual) {
        const auto isSame = [&name = name](std::string_view own) {
            return own.substr(0, own.find('=')) == name;
        };
        if (std::ranges::none_of(options.defines, isSame))
            macros.push_back(fmt::format("{}={}", name, value));
    }
    return macros;
}

std::vector<std::string> macrosOfCompile(const BuildOptions& options) {
    const std::map<std::string, int> dates{
        {"c++11", 201103}, {"c++14", 201402}, {"c++17", 201703}, {"c++20", 202002}};
    const CudaVersion version = installedToolkit(options.cuda).release.version;
    std::vector<std::string> macros{"__CUDACC__",
                                    "__CUDACC_RTC__",
                                    "__NVCC__",
                                    "__LP64__",
                                    fmt::format("__CUDACC_VER_MAJOR__={}", version.major),
                                    fmt::format("__CUDACC_VER_MINOR__={}", version.minor),
                                    fmt::format("CUDART_VERSION={}", version.number()),
                                    fmt::format("__CUDA_ARCH__={}0", options.arch.sm),
                                    fmt::format("__cplusplus={}", dates.at(options.standard))};
    if (options.rdc)
        macros.emplace_back("__CUDACC_RDC__");
    std::ranges::copy(macrosToPass(options), std::back_inserter(macros));
    return macros;
}

std::optional<std::string> parseStandard(std::string_view text) {
    const std::string lower = toLower(trim(text));
    for (const std::string year : {"11", "14", "17", "20"})
        if (lower == year || lower == "c++" + year || lower == "gnu++" + year)
            return "c++" + year;
    return std::nullopt;
}

bool isMacroDefinition(std::string_view text) {
    return isIdentifier(text.substr(0, text.find_first_of("=("))) && !contains(text, "\n");
}

}  // namespace kernellab
