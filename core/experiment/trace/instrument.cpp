#include "core/experiment/trace/instrument.h"

#include "core/analysis/rules/program_flow.h"
#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/base/text/text_edits.h"
#include "core/code/ptx/device_runtime.h"
#include "core/compiler/program/builder.h"
#include "core/compiler/program/compiler.h"
#include "core/experiment/trace/low_level_launches.h"
#include "core/experiment/trace/record_code.h"
#include "core/experiment/trace/stamps.h"
#include "core/runner/protocol/device_records.h"

#include <fmt/core.h>

#include <cstddef>

namespace kernellab {

namespace {

constexpr std::size_t kMaxDeviceParameterBytes = 4096;
constexpr std::size_t kMaxParameterBytes = 32764;

std::string peekFunctionOf(const Unit& unit) {
    return ptx::runtimeSymbolIn(unit.module, "PeekAtLastError");
}

bool requestsBuffer(const ptx::Instruction& instruction) {
    return ptx::runtimeCallOf(instruction).starts_with("GetParameterBufferV2");
}

bool issuesLaunch(const ptx::Instruction& instruction) {
    return ptx::runtimeCallOf(instruction).starts_with("LaunchDeviceV2");
}

std::string operandText(const ptx::Operand& operand) {
    return operand.name.empty() ? std::to_string(operand.value) : operand.name;
}

/// Writes the additions to one function.
class FunctionWriter {
public:
    FunctionWriter(const FunctionFlow& flow, Instrumented& result, TextEdits& edits)
        : flow_(flow), function_(flow.function), result_(result), hostLaunches_(result.hostLaunches),
          edits_(edits) {}

    /// With `sharesSelf`, a kernel leaves its record's index where its device functions find it.
    void write(bool sharesSelf) {
        const bool stamps = hostLaunches_ && function_.isKernel;
        const bool counts = result_.firstGridCount && function_.isKernel;
        if (flow_.launches.empty() && !stamps && !counts)
            return;
        insert(function_.bodyText.begin, kRecordRegisters);
        if (stamps || counts)
            result_.kernels.push_back(function_.name);
        if (stamps)
            insert(function_.bodyText.begin, stampAtEntry(function_, result_.kernels.size(), sharesSelf));
        if (counts)
            insert(
                function_.bodyText.begin,
                countOfGrid((*result_.firstGridCount + result_.kernels.size() - 1) * sizeof(SiteFailures)));
        for (std::size_t index = 0; index < function_.instructions.size(); ++index) {
            const ptx::Instruction& instruction = function_.instructions[index];
            if (requestsBuffer(instruction))
                insert(endOfCall(index), afterRequest(index));
            else if (issuesLaunch(instruction))
                insert(endOfCall(index), afterLaunch(index));
            else if (stamps && (instruction.mnemonic() == "ret" || instruction.mnemonic() == "exit"))
                insert(instruction.text.begin, stampBefore(instruction));
        }
    }

private:
    /// On one line, so that the PTX's own lines hold.
    void insert(std::size_t at, const std::string& text) { edits_.insert(at, " " + text + " "); }

    /// Nothing may come between a call and the loads of its result.
    std::size_t endOfCall(std::size_t index) const {
        const auto& code = function_.instructions;
        while (index + 1 < code.size() && code[index + 1].opcode.starts_with("ld.param") &&
               code[index + 1].scope == code[index].scope)
            ++index;
        return code[index].text.end;
    }

    /// Stores into the record what the caller stored into one of the call's parameters.
    std::string copyOfArgument(std::size_t index, std::size_t position, std::size_t offset) const {
        const ptx::Instruction& call = function_.instructions[index];
        const std::string& parameter = call.operands.back().items.at(position).name;
        std::string text;
        for (std::size_t at = index; at-- > 0 && function_.instructions[at].scope == call.scope;) {
            const ptx::Instruction& store = function_.instructions[at];
            if (!store.opcode.starts_with("st.param") || store.operands[0].name != parameter)
                continue;
            std::vector<std::string> values;
            for (const ptx::Operand& item : store.operands[1].items)
                values.push_back(operandText(item));
            text +=
                fmt::format("{} [%kl_record+{}], {}; ", replaceAll(store.opcode, ".param", ".global"),
                            offset + store.operands[0].value,
                            values.empty() ? operandText(store.operands[1]) : "{" + join(values, ", ") + "}");
        }
        return text;
    }

    /// Leaves the record's index in %kl_b.
    std::string openRecord(std::size_t index) const {
        return takeRecord(*hostLaunches_, function_.isKernel) +
               copyOfArgument(index, 1, offsetof(DeviceRecord, grid)) +
               copyOfArgument(index, 2, offsetof(DeviceRecord, block)) +
               copyOfArgument(index, 3, offsetof(DeviceRecord, sharedBytes));
    }

    /// Into the buffer in %kl_w. A kernel that is launched through a pointer is told by its address.
    std::string passRecordIndex(std::size_t index, const std::string& child) const {
        const auto store = [](const ptx::Function& kernel) {
            return fmt::format("st.u32 [%kl_w+{}], %kl_b; ", recordParameterOffset(kernel));
        };
        if (const ptx::Function* kernel = flow_.unit.module.find(child))
            return store(*kernel);
        std::string text = copyOfArgument(index, 0, offsetof(DeviceRecord, stream)) +
                           fmt::format("{{ .reg .b64 wanted; ld.global.u64 wanted, [%kl_record+{}]; ",
                                       offsetof(DeviceRecord, stream));
        for (const ptx::Function& kernel : flow_.unit.module.functions)
            if (kernel.isKernel && &kernel == flow_.unit.module.find(kernel.name))
                text += fmt::format("mov.u64 %kl_t, {}; setp.eq.u64 %kl_p, %kl_t, wanted; @%kl_p {}",
                                    kernel.name, store(kernel));
        return text + "} ";
    }

    std::string afterRequest(std::size_t index) {
        const LaunchSite& launch = *std::ranges::find(flow_.launches, index, &LaunchSite::request);
        result_.sites.push_back(
            {flow_.placeOf(index), flow_.unit.module.find(launch.child) ? launch.child : ""});
        const std::string text = fmt::format("ld.param.b64 %kl_w, [{}]; mov.u32 %kl_site, {}; ",
                                             function_.instructions[index].operands[0].items.at(0).name,
                                             result_.sites.size() - 1) +
                                 (hostLaunches_ ? openRecord(index) : "");
        return text +
               fmt::format(
                   "{{ setp.ne.u64 %kl_p, %kl_w, 0; @%kl_p bra $kl_granted; {{ .param .b32 why; call (why), "
                   "{}, (); ld.param.b32 %kl_a, [why]; }} {}bra $kl_done; $kl_granted: {}$kl_done: }}",
                   peekFunctionOf(flow_.unit), countFailure(hostLaunches_.has_value()),
                   hostLaunches_ ? passRecordIndex(index, result_.sites.back().child) : "");
    }

    std::string afterLaunch(std::size_t index) const {
        return fmt::format(
            "ld.param.b32 %kl_a, [{}]; {}{{ setp.eq.u32 %kl_p, %kl_a, 0; @%kl_p bra $kl_done; {}$kl_done: }}",
            function_.instructions[index].operands[0].items.at(0).name,
            hostLaunches_ ? copyOfArgument(index, 1, offsetof(DeviceRecord, stream)) : "",
            countFailure(hostLaunches_.has_value()));
    }

    const FunctionFlow& flow_;
    const ptx::Function& function_;
    Instrumented& result_;
    std::optional<std::size_t> hostLaunches_;
    TextEdits& edits_;
};

std::size_t countSites(const Program& program) {
    std::size_t sites = 0;
    for (const auto& unit : program.units)
        for (const ptx::Function& function : unit->module.functions)
            sites += std::ranges::count_if(function.instructions, requestsBuffer) +
                     std::ranges::count_if(function.instructions, isLowLevelLaunch);
    return sites;
}

/// The first unit defines the lab's variables, and the others refer to them.
std::string declarations(const Program& program, const Unit& unit, const Instrumented& wanted) {
    std::size_t counts = countSites(program) + 1;
    for (const auto& any : program.units)
        counts += wanted.firstGridCount ? any->module.functions.size() : 0;
    const char* linkage = &unit == program.units[0].get() ? ".visible" : ".extern";
    std::string text = fmt::format(" {} .global .align 8 .b8 {}[{}];", linkage, kFailuresVariable,
                                   counts * sizeof(SiteFailures));
    if (wanted.hostLaunches)
        text += fmt::format(" {0} .global .align 16 .b8 {1}[{2}]; {0} .global .align 8 .u64 {3}[{4}]; {0} "
                            ".shared .align 4 .u32 {5};",
                            linkage, kRecordsVariable, kRecordCount * sizeof(DeviceRecord), kEndsVariable,
                            kEndArrays * kRecordCount, kSelfVariable);
    if (ptx::usesDeviceRuntime(unit.module) && !unit.module.find(peekFunctionOf(unit)))
        text += fmt::format(" .extern .func (.param .b32 result) {}();", peekFunctionOf(unit));
    return text + " ";
}

bool launchesThroughHelper(const Program& program, ProgramFlow& flows, const std::string& kernel) {
    return std::ranges::any_of(program.references.reachedFrom(kernel), [&flows](const std::string& name) {
        const FunctionFlow* helper = flows.find(name);
        return ptx::runtimeCallOf(name) == kLowLevelLaunch ||
               (helper && !helper->function.isKernel && !helper->launches.empty());
    });
}

Status checkRoomForTracing(const Program& program) {
    for (const Symbol& kernel : program.symbols) {
        const bool isChild = std::ranges::any_of(program.symbols, [&kernel](const Symbol& other) {
            return std::ranges::count(other.launches, kernel.name) > 0;
        });
        const std::size_t limit = isChild ? kMaxDeviceParameterBytes : kMaxParameterBytes;
        const std::size_t bytes =
            kernel.parameters.empty() ? 0 : kernel.parameters.back().offset + kernel.parameters.back().size;
        if (kernel.kind == SymbolKind::Kernel && recordParameterOffset(bytes) + 4 > limit)
            return fail("cannot-trace"_id,
                        fmt::format("The parameters of '{}' take {} of the {} bytes that it may have, and "
                                    "tracing needs 4 more.",
                                    shortName(kernel.name), withCommas(bytes), withCommas(limit)),
                        kernel.where);
    }
    return {};
}

/// `result` comes with what is wanted.
Result<Instrumented> instrument(const Program& program, Instrumented result) {
    const std::optional<std::size_t> hostLaunches = result.hostLaunches;
    ProgramFlow flows(program);
    std::vector<UnitPointer> units;
    for (const auto& unit : program.units) {
        const std::string_view text = unit->output.ptx;
        const std::size_t afterHeader = std::min(text.find('\n', text.find(".address_size")), text.size());
        TextEdits edits;
        edits.insert(afterHeader, declarations(program, *unit, result));
        edits.insert(afterHeader, watchLowLevelLaunches(*unit, hostLaunches, result, edits));
        for (const ptx::Function& function : unit->module.functions) {
            if (hostLaunches && function.isKernel)
                edits.insert(function.parameterText.end, std::string(function.parameters.empty() ? "" : ",") +
                                                             " .param .u32 kl_record_index");
            // Of a function that several units hold, each copy is written, since the linker may keep any.
            if (function.hasBody && (hostLaunches || result.firstGridCount ||
                                     std::ranges::any_of(function.instructions, requestsBuffer)))
                FunctionWriter(flows.flowOf(*unit, function), result, edits)
                    .write(hostLaunches && function.isKernel &&
                           launchesThroughHelper(program, flows, function.name));
        }
        if (hostLaunches && units.empty())
            edits.insert(text.size(), timerKernel());
        units.push_back(withPtx(*unit, edits.appliedTo(text)));
    }
    result.program = relinked(program, std::move(units));
    for (const Finding& finding : result.program->findings)
        if (finding.severity == Severity::Error)
            return fail("cannot-trace"_id,
                        finding.id == "too-many-resources"_id
                            ? "A kernel that launches through a device function has its shared memory at the "
                              "limit, and tracing needs 4 bytes more. " +
                                  finding.message
                            : "The program does not link with the lab's additions: " + finding.message);
    return result;
}

}  // namespace

bool launchesChildren(const Program& program) {
    return std::ranges::any_of(program.units, [](const auto& unit) {
        return contains(unit->output.ptx, ptx::runtimeSymbolIn(unit->module, kLowLevelLaunch));
    });
}

std::uint32_t recordParameterOffset(std::size_t parameterBytes) {
    return static_cast<std::uint32_t>(alignUp(parameterBytes, 4));
}

Result<Instrumented> withFailureCounts(const Program& program) {
    return instrument(program, {});
}

Result<Instrumented> withGridCounts(const Program& program) {
    return instrument(program, {.program = {}, .sites = {}, .firstGridCount = countSites(program)});
}

Result<Instrumented> withTracing(const Program& program, std::size_t hostLaunches) {
    KL_CHECK(checkRoomForTracing(program));
    return instrument(program, {.program = {}, .sites = {}, .hostLaunches = hostLaunches});
}

}  // namespace kernellab
