#pragma once

#include "core/base/text/result.h"

namespace kernellab {

/// What the lab builds for when there is no GPU to ask.
constexpr int kDefaultSm = 90;

struct Arch {
    int sm = kDefaultSm;
    bool isVirtual = false;  // compute_XX
    char suffix = 0;         // 'a' or 'f'

    std::string name() const;
    Arch real() const { return {sm, false, suffix}; }

    /// Whether code built for this arch loads on that GPU: as machine code, or for a virtual arch through its
    /// PTX.
    bool runsOn(int gpuSm) const;

    bool hasKnownSuffix() const;
    bool operator==(const Arch&) const = default;
};

/// Takes sm_90, compute_90 and sm_90a in any letter case, and also sm90, 90 and 9.0.
std::optional<Arch> parseArch(std::string_view text);

/// "Hopper: H100, H200, GH200". Empty for an arch that the table lacks.
std::string_view gpuNames(int sm);

/// Those that have names, in rising order.
std::vector<int> knownSms();

Remedy useArch(const Arch& arch);

}  // namespace kernellab
