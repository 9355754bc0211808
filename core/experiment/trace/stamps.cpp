#include "core/experiment/trace/stamps.h"

#include "core/experiment/trace/record_code.h"
#include "core/runner/protocol/device_records.h"

#include <fmt/core.h>

#include <cstddef>

// Few warps stamp, or a large grid would spend its time on the stamps. Blocks start in the order of their
// index, so only the first ones can set the grid's start. And a warp can be the last to end only if it has
// run for longer than the blocks behind its own need to start.

namespace kernellab {
namespace {

constexpr int kBlocksThatStampStart = 32;
/// An H100 starts some 230 threads a cycle, of blocks that do nothing.
constexpr int kLog2ThreadsStartedPerCycle = 7;

std::string skipUnlessZero(const char* special, const char* label) {
    return fmt::format("mov.u32 %kl_a, {0}.x; mov.u32 %kl_b, {0}.y; or.b32 %kl_a, %kl_a, %kl_b; "
                       "mov.u32 %kl_b, {0}.z; or.b32 %kl_a, %kl_a, %kl_b; "
                       "setp.ne.u32 %kl_p, %kl_a, 0; @%kl_p bra {1}; ",
                       special, label);
}

std::string volumeOf(const char* special, const char* target) {
    return fmt::format("mov.u32 {1}, {0}.x; mov.u32 %kl_site, {0}.y; mul.lo.u32 {1}, {1}, %kl_site; "
                       "mov.u32 %kl_site, {0}.z; mul.lo.u32 {1}, {1}, %kl_site; ",
                       special, target);
}

/// Leaves the block's index in `rank`, and in %kl_due the cycle from which an exit is worth a stamp.
std::string rankAndDueCycle() {
    return "mov.u32 rank, %ctaid.z; mov.u32 %kl_a, %nctaid.y; mov.u32 %kl_b, %ctaid.y; mad.lo.u32 rank, "
           "rank, %kl_a, %kl_b; "
           "mov.u32 %kl_a, %nctaid.x; mov.u32 %kl_b, %ctaid.x; mad.lo.u32 rank, rank, %kl_a, %kl_b; " +
           volumeOf("%nctaid", "%kl_a") + volumeOf("%ntid", "%kl_b") +
           fmt::format(
               "sub.u32 %kl_a, %kl_a, rank; sub.u32 %kl_a, %kl_a, 1; mul.wide.u32 %kl_due, %kl_a, %kl_b; "
               "shr.u64 %kl_due, %kl_due, {}; mov.u64 %kl_t, %clock64; add.u64 %kl_due, %kl_due, %kl_t; ",
               kLog2ThreadsStartedPerCycle);
}

/// The child copies its own arguments, which keeps that off the parent's path.
std::string copyOfOwnArguments(const ptx::Function& kernel) {
    std::string text;
    const std::vector<std::uint32_t> offsets = ptx::parameterOffsets(kernel);
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
        const ptx::Variable& parameter = kernel.parameters[i];
        const std::uint32_t step = parameter.align() % 4 == 0 && parameter.bytes() % 4 == 0 ? 4 : 1;
        for (std::uint32_t at = 0; at < parameter.bytes() && offsets[i] + at < kTracedArgumentBytes;
             at += step)
            text +=
                fmt::format("ld.param.u{0} %kl_a, [{1}+{2}]; st.global.u{0} [%kl_own+{3}], %kl_a; ", step * 8,
                            parameter.name, at, offsetof(DeviceRecord, arguments) + offsets[i] + at);
    }
    return text;
}

}  // namespace

std::string stampAtEntry(const ptx::Function& kernel, std::size_t number, bool sharesSelf) {
    std::string text = fmt::format(
        "{{ .reg .b32 rank; ld.param.u32 %kl_self, [kl_record_index]; min.u32 %kl_self, %kl_self, {}; ",
        kRecordCount - 1);
    // Every thread writes the same value, so each can read it back without a barrier.
    if (sharesSelf)
        text += fmt::format("st.shared.u32 [{}], %kl_self; ", kSelfVariable);
    text += rankAndDueCycle();
    text += fmt::format("setp.ge.u32 %kl_p, rank, {}; @%kl_p bra $kl_begun; ", kBlocksThatStampStart);
    text += skipUnlessZero("%tid", "$kl_begun") + addressOfRecord("%kl_own", "%kl_self");
    text += fmt::format(
        "mov.u64 %kl_t, %globaltimer; not.b64 %kl_t, %kl_t; red.global.max.u64 [%kl_own+{}], %kl_t; "
        "setp.ne.u32 %kl_p, rank, 0; @%kl_p bra $kl_begun; st.global.u32 [%kl_own+{}], {}; ",
        offsetof(DeviceRecord, notStartNs), offsetof(DeviceRecord, kernel), number);
    return text + copyOfOwnArguments(kernel) + "$kl_begun: }";
}

/// One lane stamps for all that leave together.
std::string stampBefore(const ptx::Instruction& exit) {
    const std::string skip =
        exit.guard.empty() ? ""
                           : fmt::format("@{}{} bra $kl_stays; ", exit.guardNegated ? "" : "!", exit.guard);
    return fmt::format(
        "{{ {}mov.u64 %kl_t, %clock64; setp.lt.u64 %kl_p, %kl_t, %kl_due; @%kl_p bra $kl_stays; "
        "activemask.b32 %kl_a; mov.u32 %kl_b, %lanemask_lt; and.b32 %kl_a, %kl_a, %kl_b; "
        "setp.eq.u32 %kl_p, %kl_a, 0; mov.u32 %kl_a, %smid; rem.u32 %kl_a, %kl_a, {}; "
        "mad.lo.u32 %kl_a, %kl_a, {}, %kl_self; mov.u64 %kl_w, {}; mad.wide.u32 %kl_w, %kl_a, 8, %kl_w; "
        "mov.u64 %kl_t, %globaltimer; @%kl_p red.global.max.u64 [%kl_w], %kl_t; $kl_stays: }}",
        skip, kEndArrays, kRecordCount, kEndsVariable);
}

std::string timerKernel() {
    constexpr int kChanges = 16;
    constexpr int kMostLooks = 1'000'000;
    return fmt::format(R"(
.visible .entry {}()
{{
	.reg .pred %changed, %more;
	.reg .b32 %changes, %looks;
	.reg .b64 %before, %now, %step, %least;
	mov.u32 %changes, 0; mov.u32 %looks, 0; mov.u64 %least, -1; mov.u64 %before, %globaltimer;
$look:
	mov.u64 %now, %globaltimer; sub.u64 %step, %now, %before; mov.u64 %before, %now;
	setp.ne.u64 %changed, %step, 0; @%changed min.u64 %least, %least, %step; @%changed add.u32 %changes, %changes, 1;
	add.u32 %looks, %looks, 1; setp.lt.u32 %more, %changes, {}; setp.lt.and.u32 %more, %looks, {}, %more;
	@%more bra $look;
	st.global.u64 [{}+{}], %least;
	ret;
}}
)",
                       kTimerKernel, kChanges, kMostLooks, kRecordsVariable,
                       offsetof(DeviceRecord, timerStepNs));
}

std::string countOfGrid(std::size_t offset) {
    return "{ " + skipUnlessZero("%ctaid", "$kl_counted") + skipUnlessZero("%tid", "$kl_counted") +
           fmt::format("red.global.add.u32 [{}+{}], 1; $kl_counted: }}", kFailuresVariable, offset);
}

}  // namespace kernellab
