#include "core/code/binary/arch.h"

#include "core/base/text/strings.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

// From NVIDIA's table of compute capabilities.
constexpr std::pair<int, std::string_view> kGpuNames[] = {{50, "Maxwell: GTX 750"},
                                                          {52, "Maxwell: M40, GTX 900"},
                                                          {53, "Maxwell: Jetson Nano"},
                                                          {60, "Pascal: P100"},
                                                          {61, "Pascal: P40, GTX 10"},
                                                          {62, "Pascal: Jetson TX2"},
                                                          {70, "Volta: V100"},
                                                          {72, "Volta: Jetson Xavier"},
                                                          {75, "Turing: T4, RTX 20, GTX 16"},
                                                          {80, "Ampere: A100, A30"},
                                                          {86, "Ampere: A10, A40, RTX 30"},
                                                          {87, "Ampere: Jetson Orin"},
                                                          {88, "Ampere: no GPU listed"},
                                                          {89, "Ada: L4, L40, RTX 40"},
                                                          {90, "Hopper: H100, H200, GH200"},
                                                          {100, "Blackwell: B200, GB200"},
                                                          {101, "Blackwell: sm_110 before CUDA 13"},
                                                          {103, "Blackwell: B300, GB300"},
                                                          {107, "Rubin"},
                                                          {110, "Blackwell: Jetson T5000"},
                                                          {120, "Blackwell: RTX 50, RTX PRO"},
                                                          {121, "Blackwell: GB10 (DGX Spark)"}};

}  // namespace

std::string Arch::name() const {
    return fmt::format("{}_{}{}", isVirtual ? "compute" : "sm", sm, std::string(suffix != 0 ? 1 : 0, suffix));
}

bool Arch::runsOn(int gpuSm) const {
    if (suffix == 'a')
        return gpuSm == sm;
    return gpuSm >= sm && ((isVirtual && suffix == 0) || gpuSm / 10 == sm / 10);
}

bool Arch::hasKnownSuffix() const {
    return suffix == 0 || sm >= (suffix == 'a' ? 90 : 100);
}

std::optional<Arch> parseArch(std::string_view text) {
    const std::string lower = replaceAll(toLower(trim(text)), ".", "");
    std::string_view rest = lower;
    Arch arch;
    arch.isVirtual = rest.starts_with("compute");
    rest.remove_prefix(arch.isVirtual ? 7 : rest.starts_with("sm") ? 2 : 0);
    rest.remove_prefix(rest.starts_with('_') ? 1 : 0);
    if (rest.ends_with('a') || rest.ends_with('f')) {
        arch.suffix = rest.back();
        rest.remove_suffix(1);
    }
    const std::int64_t sm = parseInteger(rest).value_or(0);
    arch.sm = static_cast<int>(sm);
    return sm >= 10 && sm <= 9999 ? std::optional(arch) : std::nullopt;
}

std::string_view gpuNames(int sm) {
    for (const auto& [known, names] : kGpuNames)
        if (known == sm)
            return names;
    return {};
}

std::vector<int> knownSms() {
    std::vector<int> sms;
    for (const auto& known : kGpuNames)
        sms.push_back(known.first);
    return sms;
}

Remedy useArch(const Arch& arch) {
    return {Remedy::Kind::SetArch, "Use " + arch.name(), arch.name()};
}

}  // namespace kernellab
