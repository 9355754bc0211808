#include "core/compiler/toolkit/choice.h"

#include "core/compiler/toolkit/nvrtc.h"

#include <algorithm>
#include <fmt/core.h>
#include <set>

namespace kernellab {
namespace {

bool isInstalled(int cuda) {
    return installedToolkit(cuda).hasEssentials();
}

/// Only a release that is later than the lab's table has to be loaded and asked.
std::vector<int> smsOf(int cuda) {
    const CudaRelease& release = installedToolkit(cuda).release;
    return release.wheels.empty() ? supportedSms(cuda).value_or(release.sms) : release.sms;
}

bool buildsFor(int cuda, const Arch& arch) {
    return arch.hasKnownSuffix() && std::ranges::count(smsOf(cuda), arch.sm) > 0;
}

bool drives(const GpuTarget& gpu, int cuda) {
    return gpu.driverVersion == 0 ||
           CudaVersion::ofNumber(gpu.driverVersion).major >= installedToolkit(cuda).release.version.major;
}

std::string toolkitName(int cuda) {
    return "CUDA " + installedToolkit(cuda).release.version.text();
}

/// The most preferred that suits, and among those one that is installed. 0 if none suits.
int firstToolkit(int asked, const std::function<bool(int)>& suits) {
    for (const bool mustBeInstalled : {true, false})
        for (const int cuda : asked == 0 ? cudaMajors() : std::vector{asked})
            if (suits(cuda) && (!mustBeInstalled || isInstalled(cuda)))
                return cuda;
    return 0;
}

void adviseArch(Finding& finding, const Arch& arch) {
    finding.fix =
        fmt::format("Use {0}: in the toolbar, as --arch {0}, or as arch = \"{0}\" in the file.", arch.name());
    finding.remedy = useArch(arch);
}

void adviseFreeChoice(Finding& finding, int suiting) {
    finding.fix = fmt::format("Leave out --cuda, or set the toolbar's CUDA to Auto. The lab then takes {}.",
                              toolkitName(suiting));
    finding.remedy = Remedy{Remedy::Kind::FreeToolkit, "Use " + toolkitName(suiting)};
}

void adviseFetch(Finding& finding, int cuda) {
    const CudaRelease& release = installedToolkit(cuda).release;
    finding.fix = fmt::format(
        "{} gets {} from NVIDIA's wheels, under NVIDIA's licence. It works beside other toolkits.",
        fetchCommand(release), toolkitName(cuda));
    finding.remedy = fetchRemedy(release);
}

Finding whyNeverServed(const GpuTarget& gpu) {
    const std::string name = Arch{gpu.sm}.name();
    Finding finding = error("unsupported-gpu"_id, {});
    if (const auto withNewDriver = targetFor({.sm = gpu.sm})) {
        finding.message =
            fmt::format("This GPU is {}, which needs {}, and so driver {} or later.", name,
                        toolkitName(withNewDriver->cuda), pinnedRelease(withNewDriver->cuda).firstDriver);
    } else if (gpu.sm < buildableSms().front()) {
        finding.message = fmt::format("This GPU is {}, and the lab cannot run on any before sm_{}.", name,
                                      buildableSms().front());
    } else {
        finding.message = fmt::format("This GPU is {}, which {} does not know. A later CUDA {} that does is "
                                      "used once CUDA_HOME names it.",
                                      name, toolkitName(cudaMajors().front()), cudaMajors().front());
    }
    finding.remedy = Remedy{Remedy::Kind::ReplayOnCpu, "Run on the CPU simulator"};
    return finding;
}

/// An arch that the installed toolkits build, as near as can be to one that they do not.
Arch archToOffer(const TargetWish& wish, const Arch& unknown) {
    if (wish.gpu && checkServed(*wish.gpu))
        return targetFor(*wish.gpu).value().arch;
    const std::vector<int> sms = smsOf(wish.cuda);
    const auto next = std::ranges::lower_bound(sms, unknown.sm);
    return {next == sms.end() ? sms.back() : *next};
}

std::optional<Finding> whyNotBuildable(const TargetWish& wish, const Location& where) {
    const BuildTarget chosen = chooseTarget(wish);
    // With no toolkit at all, or without the one asked for, its missing parts are the news.
    const bool isMissingNews = wish.cuda == 0 && isInstalled(0) && !isInstalled(chosen.cuda);
    if (buildsFor(chosen.cuda, chosen.arch) && !isMissingNews)
        return std::nullopt;
    const std::vector<int> sms = smsOf(wish.cuda);
    Finding finding = error("unsupported-arch"_id,
                            fmt::format("{} {} {}. It builds for sm_{} to sm_{}.", toolkitName(wish.cuda),
                                        chosen.arch.sm < sms.front() ? "has dropped" : "does not know",
                                        chosen.arch.name(), sms.front(), sms.back()),
                            where);
    const int able = firstToolkit(0, [&](int cuda) { return buildsFor(cuda, chosen.arch); });
    if (able == 0)
        adviseArch(finding, archToOffer(wish, chosen.arch));
    else if (wish.cuda != 0)
        adviseFreeChoice(finding, able);
    else
        adviseFetch(finding, able);
    return finding;
}

}  // namespace

std::vector<int> buildableSms() {
    std::set<int> all;
    for (const int cuda : cudaMajors())
        for (const int sm : smsOf(cuda))
            all.insert(sm);
    return {all.begin(), all.end()};
}

std::optional<Arch> nearestArch(int cuda, int gpuSm) {
    std::optional<Arch> nearest;
    for (const int sm : smsOf(cuda))
        if (Arch{sm}.runsOn(gpuSm))
            nearest = Arch{sm};
    return nearest;
}

std::optional<BuildTarget> targetFor(const GpuTarget& gpu, int cuda) {
    const int chosen =
        firstToolkit(cuda, [&gpu](int one) { return drives(gpu, one) && nearestArch(one, gpu.sm); });
    if (chosen == 0)
        return std::nullopt;
    return BuildTarget{.arch = nearestArch(chosen, gpu.sm).value(), .cuda = chosen};
}

BuildTarget chooseTarget(const TargetWish& wish) {
    const GpuTarget gpu = wish.gpu.value_or(GpuTarget());
    const auto isWorthChoosing = [](int cuda) { return isInstalled(cuda) || !isInstalled(0); };
    const int usual = installedToolkit(wish.cuda).release.version.major;
    if (!wish.arch) {
        // Listings and the CPU device must work while the GPU's toolkit is missing.
        const std::optional<BuildTarget> own = targetFor(gpu, wish.cuda);
        if (own && isWorthChoosing(own->cuda))
            return *own;
        return {.arch = nearestArch(usual, gpu.sm).value_or(Arch()), .cuda = usual};
    }
    const auto builds = [&wish](int cuda) { return buildsFor(cuda, *wish.arch); };
    int cuda = firstToolkit(wish.cuda, [&](int one) { return builds(one) && drives(gpu, one); });
    if (cuda == 0 || !isWorthChoosing(cuda))
        cuda = firstToolkit(wish.cuda, builds);
    return {.arch = *wish.arch, .cuda = cuda == 0 ? usual : cuda};
}

Findings checkArch(const TargetWish& wish, const Location& where) {
    const Arch arch = chooseTarget(wish).arch;
    Findings findings;
    if (const std::optional<Finding> refusal = whyNotBuildable(wish, where))
        findings.push_back(*refusal);
    if (!arch.isVirtual)
        return findings;
    Finding noCubin =
        warning("virtual-arch-no-cubin"_id,
                fmt::format("{} is a virtual arch: it gives PTX and no machine code.", arch.name()), where);
    const bool hasRealForm = firstToolkit(0, [&arch](int cuda) { return buildsFor(cuda, arch); }) != 0;
    adviseArch(noCubin, hasRealForm ? arch.real() : archToOffer(wish, arch));
    findings.push_back(std::move(noCubin));
    return findings;
}

Status checkServed(const GpuTarget& gpu) {
    const std::optional<BuildTarget> target = targetFor(gpu);
    if (!target)
        return fail(whyNeverServed(gpu));
    if (isInstalled(target->cuda))
        return {};
    const bool isForDriver = !drives(gpu, cudaMajors().front());
    Finding finding =
        error("no-toolkit"_id, fmt::format("This GPU {}, so running on it needs {}, which is not installed.",
                                           isForDriver ? "has a driver for CUDA " +
                                                             CudaVersion::ofNumber(gpu.driverVersion).text()
                                                       : "is " + Arch{gpu.sm}.name(),
                                           toolkitName(target->cuda)));
    adviseFetch(finding, target->cuda);
    return fail(std::move(finding));
}

Status checkLoads(const BuildTarget& built, const GpuTarget& gpu, int askedCuda) {
    KL_CHECK(checkServed(gpu));
    const std::optional<Arch> nearest = nearestArch(built.cuda, gpu.sm);
    const bool fitsGpu = built.arch.runsOn(gpu.sm) && nearest && nearest->sm >= built.arch.sm;
    if (fitsGpu && drives(gpu, built.cuda))
        return {};
    Finding finding =
        error("no-binary-for-gpu"_id, fmt::format("Code built for {} does not load on this GPU, which is {}.",
                                                  built.arch.name(), Arch{gpu.sm}.name()));
    if (!drives(gpu, built.cuda))
        finding = error("driver-too-old"_id,
                        fmt::format("Code built by {} needs driver {} or later, and this one is for CUDA {}.",
                                    toolkitName(built.cuda), pinnedRelease(built.cuda).firstDriver,
                                    CudaVersion::ofNumber(gpu.driverVersion).text()));
    else if (built.arch.runsOn(gpu.sm))
        finding.message = fmt::format("{} cannot link for this GPU, which is {}.", toolkitName(built.cuda),
                                      Arch{gpu.sm}.name());
    if (const std::optional<BuildTarget> own = targetFor(gpu, askedCuda))
        adviseArch(finding, own->arch);
    else
        adviseFreeChoice(finding, targetFor(gpu).value().cuda);
    return fail(std::move(finding));
}

Result<fs::path> nvdisasmFor(int sm) {
    // Each also reads what a later release built for the archs that it knows.
    const auto knows = [sm](int cuda) {
        return std::ranges::count(installedToolkit(cuda).release.sms, sm) > 0;
    };
    for (const int cuda : cudaMajors())
        if (knows(cuda) && !installedToolkit(cuda).nvdisasm.path.empty())
            return installedToolkit(cuda).nvdisasm.path;
    return installedToolkit(firstToolkit(0, knows)).nvdisasm.require();
}

}  // namespace kernellab
