#include "core/analysis/logs/run_faults.h"

#include "core/base/causes/causes.h"
#include "core/base/text/strings.h"
#include "core/runner/protocol/launch_errors.h"
#include "core/runner/protocol/schedule.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
void explainFaults(Findings& findings, const Findings& warnings) {
    const auto leak = std::ranges::find_if(
        warnings, [](const Finding& warned) { return warned.id.text().ends_with("-pointer-to-child"); });
    for (Finding& finding : findings) {
        if (leak == warnings.end() ||
            (finding.id != "invalid-address-space"_id && finding.id != "illegal-address"_id))
            continue;
        if (finding.id == "invalid-address-space"_id)
            finding =
                error(leak->id, finding.message + " Most likely this is why: " + leak->message, leak->where);
        else
            finding.related.push_back({leak->where, leak->message});
    }
}

void offerReplay(Findings& findings) {
    constexpr FindingId kFaults[] = {"illegal-address"_id,       "misaligned-address"_id,
                                     "invalid-address-space"_id, "stack-overflow"_id,
                                     "device-trap"_id,           "gpu-error"_id};
    for (Finding& finding : findings) {
        if (finding.id == "cdp-not-supported"_id) {
            finding.fix =
                findCause(finding.id)->fix +
                " Compare still times the host's loops and graphs, and --device cpu runs everything.";
            finding.remedy = Remedy{Remedy::Kind::ReplayOnCpu, "Run on the CPU simulator"};
        }
        if (finding.id == "run-timeout"_id) {
            finding.message +=
                " What the last launch printed may still have been on the GPU, and is then lost.";
            finding.remedy = Remedy{Remedy::Kind::ReplayOnCpu, "Replay on the CPU to find the line"};
        }
        if (std::ranges::count(kFaults, finding.id) == 0)
            continue;
        finding.fix = std::string(
            trim(findCause(finding.id)->fix +
                 " The CPU simulator names the line and the thread: run again with --device cpu."));
        finding.remedy = Remedy{Remedy::Kind::ReplayOnCpu, "Replay on the CPU to find the line"};
    }
}

void heedWatchdog(Findings& findings) {
    for (Finding& finding : findings)
        if (finding.id == "run-timeout"_id)
            finding.fix = kWatchdogAdvice;
}

Findings suspectLostOutput(std::string_view printed, std::uint64_t printfBytes) {
    // Hopper raises a smaller buffer to 512 KiB. A call takes a few hundred bytes of it at most.
    const std::uint64_t bufferBytes =
        printfBytes == 0 ? 8 << 20 : std::max<std::uint64_t>(printfBytes, 512 << 10);
    const std::uint64_t lines = std::ranges::count(printed, '\n');
    if (std::max<std::uint64_t>(lines * 256, printed.size()) < bufferBytes)
        return {};
    return {
        warning("printf-overflow"_id, fmt::format("{} came, which may have filled the {} of printf_bytes. A "
                                                  "GPU does not tell whether it dropped any.",
                                                  counted(lines, "line"), describeBytes(bufferBytes)))};
}

Finding lostLaunch(int cudaError) {
    if (cudaError == kNoRoomToMerge)
        return error("cannot-merge"_id, "The records of the launches overflowed.");
    if (cudaError == -1)
        return error("gpu-error"_id, "The chain of tail launches broke off before its last step.");
    const ErrorText known = errorText(cudaError);
    return error(known.findingId,
                 cudaError == kTooManyPending
                     ? "A device launch failed: too many launches were pending."
                     : fmt::format("A device launch failed with {} ({}).", known.name, cudaError));
}

}  // namespace kernellab
