#include "core/experiment/trace/low_level_launches.h"

#include "core/code/ptx/device_runtime.h"
#include "core/experiment/trace/record_code.h"
#include "core/runner/protocol/device_records.h"

#include <fmt/core.h>

#include <cstddef>

namespace kernellab {
namespace {

constexpr std::string_view kBufferRequest = "GetParameterBuffer";
constexpr std::string_view kRoomyRequest = "__internal_kl_request";

std::string requestHead(std::string_view name) {
    return fmt::format(".func (.param .b64 result) {}(.param .b64 alignment, .param .b64 size)", name);
}

std::string launchHead(std::string_view name) {
    return fmt::format(
        ".func (.param .b32 result) {}(.param .b64 kernel, .param .b64 buffer, .param .align 4 .b8 "
        "grid[12], .param .align 4 .b8 block[12], .param .b32 dynamic, .param .b64 stream)",
        name);
}

/// Asks for %kl_t bytes aligned to %kl_own, and leaves them in %kl_w.
std::string requestBuffer(const Unit& unit) {
    return fmt::format(
        "{{ .param .b64 a; .param .b64 b; .param .b64 r; st.param.b64 [a], %kl_own; st.param.b64 [b], "
        "%kl_t; call (r), {}, (a, b); ld.param.b64 %kl_w, [r]; }} ",
        ptx::runtimeSymbolIn(unit.module, kBufferRequest));
}

/// With room for the record's index after the arguments.
std::string roomyRequest(const Unit& unit) {
    return fmt::format(
        "{} {{ {} ld.param.b64 %kl_own, [alignment]; ld.param.b64 %kl_t, [size]; add.u64 %kl_t, %kl_t, 8; "
        "{}st.param.b64 [result], %kl_w; ret; }}\n",
        requestHead(kRoomyRequest), kRecordRegisters, requestBuffer(unit));
}

std::string copyWords(std::string_view from, std::string_view store, std::string_view to, std::size_t offset,
                      int words) {
    std::string text;
    for (int at = 0; at < words * 4; at += 4)
        text += fmt::format("ld.param.b32 %kl_a, [{}+{}]; {}.b32 [{}+{}], %kl_a; ", from, at, store, to,
                            offset + at);
    return text;
}

/// Fills a record, and passes its index in the buffer, which a kernel without arguments may not have yet.
std::string recordLaunch(const Unit& unit, std::size_t hostLaunches) {
    std::string text =
        takeRecord(hostLaunches, false) +
        copyWords("grid", "st.global", "%kl_record", offsetof(DeviceRecord, grid), 3) +
        copyWords("block", "st.global", "%kl_record", offsetof(DeviceRecord, block), 3) +
        copyWords("dynamic", "st.global", "%kl_record", offsetof(DeviceRecord, sharedBytes), 1) +
        fmt::format("ld.param.b64 %kl_t, [stream]; st.global.b64 [%kl_record+{}], %kl_t; ",
                    offsetof(DeviceRecord, stream));
    text += "ld.param.b64 %kl_own, [kernel]; mov.u32 %kl_a, -1; ";
    for (const ptx::Function& kernel : unit.module.functions)
        if (kernel.isKernel && &kernel == unit.module.find(kernel.name))
            text += fmt::format(
                "mov.u64 %kl_t, {}; setp.eq.u64 %kl_p, %kl_t, %kl_own; @%kl_p mov.u32 %kl_a, {}; ",
                kernel.name, recordParameterOffset(kernel));
    return text +
           "cvt.u64.u32 %kl_t, %kl_a; or.b64 %kl_t, %kl_t, %kl_w; setp.ne.u64 %kl_p, %kl_t, 0; @%kl_p bra "
           "$kl_has; "
           "mov.u64 %kl_own, 4; mov.u64 %kl_t, 4; " +
           requestBuffer(unit) +
           "$kl_has: setp.ne.u64 %kl_p, %kl_w, 0; setp.ne.and.u32 %kl_p, %kl_a, -1, %kl_p; cvt.u64.u32 "
           "%kl_t, %kl_a; "
           "add.u64 %kl_t, %kl_t, %kl_w; @%kl_p st.u32 [%kl_t], %kl_b; ";
}

std::string watchedLaunch(const Unit& unit, const std::string& name, std::size_t site,
                          const std::string& recording) {
    const std::string call =
        "{ .param .b64 k; .param .b64 b; .param .align 4 .b8 g[12]; .param .align 4 .b8 t[12]; .param .b32 "
        "d; "
        ".param .b64 s; .param .b32 r; ld.param.b64 %kl_t, [kernel]; st.param.b64 [k], %kl_t; st.param.b64 "
        "[b], %kl_w; " +
        copyWords("grid", "st.param", "g", 0, 3) + copyWords("block", "st.param", "t", 0, 3) +
        copyWords("dynamic", "st.param", "d", 0, 1) +
        fmt::format(
            "ld.param.b64 %kl_t, [stream]; st.param.b64 [s], %kl_t; call (r), {}, (k, b, g, t, d, s); "
            "ld.param.b32 %kl_a, [r]; }} ",
            ptx::runtimeSymbolIn(unit.module, kLowLevelLaunch));
    return fmt::format(
        "{} {{ {} mov.u32 %kl_site, {}; ld.param.b64 %kl_w, [buffer]; {}{}setp.eq.u32 %kl_p, %kl_a, 0; "
        "@%kl_p bra $kl_done; {}$kl_done: st.param.b32 [result], %kl_a; ret; }}\n",
        launchHead(name), kRecordRegisters, site, recording, call, countFailure(!recording.empty()));
}

}  // namespace

bool isLowLevelLaunch(const ptx::Instruction& instruction) {
    return ptx::runtimeCallOf(instruction) == kLowLevelLaunch;
}

std::string watchLowLevelLaunches(const Unit& unit, std::optional<std::size_t> hostLaunches,
                                  Instrumented& result, TextEdits& edits) {
    const std::string& text = unit.output.ptx;
    const auto redirect = [&](const ptx::Instruction& call, std::string_view to) {
        const std::string& callee = ptx::calleeOf(call)->name;
        const std::size_t at = text.find(callee, call.text.begin);
        edits.replace(at, at + callee.size(), std::string(to));
    };
    std::string prototypes;
    std::string bodies;
    const std::string request = ptx::runtimeSymbolIn(unit.module, kBufferRequest);
    const bool growsBuffers =
        hostLaunches &&
        (unit.module.find(ptx::runtimeSymbolIn(unit.module, kLowLevelLaunch)) || unit.module.find(request));
    if (growsBuffers) {
        prototypes += requestHead(kRoomyRequest) + "; ";
        if (!unit.module.find(request))
            prototypes += ".extern " + requestHead(request) + "; ";
        bodies += roomyRequest(unit);
    }
    for (const ptx::Function& function : unit.module.functions) {
        for (const ptx::Instruction& call : function.instructions) {
            if (growsBuffers && ptx::runtimeCallOf(call) == kBufferRequest)
                redirect(call, kRoomyRequest);
            if (!isLowLevelLaunch(call))
                continue;
            const std::string name = fmt::format("__internal_kl_launch{}", result.sites.size());
            redirect(call, name);
            prototypes += launchHead(name) + "; ";
            bodies += watchedLaunch(unit, name, result.sites.size(),
                                    hostLaunches ? recordLaunch(unit, *hostLaunches) : "");
            const Location where = ptx::userLocation(unit.module, call.place, unit.userFiles);
            result.sites.push_back({{where.file, where.line}, {}});
        }
    }
    if (!bodies.empty())
        edits.insert(text.size(), "\n" + bodies);
    return prototypes;
}

}  // namespace kernellab
