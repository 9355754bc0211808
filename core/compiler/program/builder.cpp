#include "core/compiler/program/builder.h"

#include "core/base/text/lru_cache.h"
#include "core/base/text/stopwatch.h"
#include "core/base/text/strings.h"
#include "core/code/ptx/device_runtime.h"
#include "core/code/ptx/parser.h"
#include "core/compiler/program/compiler.h"
#include "core/compiler/program/compiler_log.h"
#include "core/compiler/program/link_log.h"
#include "core/compiler/toolkit/choice.h"
#include "core/compiler/toolkit/jit_link.h"
#include "core/compiler/toolkit/toolkit.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <future>

namespace kernellab {
namespace {

using State = StageReport::State;
UnitPointer rewritten(UnitPointer unit, const PtxRewrite& rewrite) {
    std::optional<std::string> ptx = rewrite && unit->output.succeeded ? rewrite(*unit) : std::nullopt;
    return ptx ? withPtx(*unit, std::move(*ptx)) : std::move(unit);
}

void compileAll(Program& program, BuildOptions options, const PtxRewrite& rewrite,
                const std::stop_token& stop) {
    const Stopwatch clock;
    bool compiled = false;
    for (const SourceFile& source : program.sources) {
        const Result<UnitPointer> unit =
            findOrCompile(source, options, compiled, stop).map([&rewrite](const UnitPointer& own) {
                return rewritten(own, rewrite);
            });
        append(program.findings, unit ? (*unit)->findings : unit.error());
        if (unit && &source == program.sources.data())
            program.hostLines = (*unit)->part.hostLines;
        program.mayNeedNvcc |= unit && (*unit)->mayNeedNvcc();
        if (unit && (*unit)->output.succeeded) {
            program.units.push_back(*unit);
            program.references.add((*unit)->module);
        }
        options.instantiate.clear();
    }
    program.compile = {hasErrors(program.findings) ? State::Failed : State::Done,
                       compiled ? std::optional(clock.ms()) : std::nullopt};
}

LinkInput linkInputOf(const Unit& unit) {
    const NvrtcOutput& output = unit.output;
    if (!output.ltoIr.empty())
        return {unit.source.name, output.ltoIr, LinkInput::Kind::LtoIr};
    if (!output.cubin.empty())
        return {unit.source.name, output.cubin};
    return {unit.source.name, asBytes(output.ptx), LinkInput::Kind::Ptx};
}

void readSpills(std::string_view log, std::vector<Symbol>& symbols) {
    static const RE2 properties(R"(Function properties for (\S+)\n.*?(\d+) bytes spill stores)");
    std::map<std::string, std::uint32_t> spills;
    re2::StringPiece rest(log.data(), log.size());
    std::string name;
    for (std::uint32_t bytes = 0; RE2::FindAndConsume(&rest, properties, &name, &bytes);)
        spills[name] = bytes;
    for (Symbol& symbol : symbols)
        if (const auto found = spills.find(symbol.name); found != spills.end())
            symbol.resources.spillBytes = found->second;
}

/// The cache is for going back to an earlier text, so code that the lab has rewritten stays out of it.
enum class Keeping { Cached, Once };

Result<LinkOutput> linkUnits(const Program& program, const Arch& arch, Keeping keeping) {
    const BuildOptions& options = program.options;
    if (!options.rdc && program.units.size() > 1) {
        Finding finding = error("rdc-off"_id, "Several files can only be linked as relocatable device code.");
        finding.remedy = turnOnRdc();
        return fail(std::move(finding));
    }
    if (!options.rdc && linkInputOf(*program.units[0]).kind == LinkInput::Kind::Cubin)
        return LinkOutput{true, {}, {}, program.units[0]->output.cubin};

    if (Findings clashes = findClashesBetweenUnits(program); !clashes.empty())
        return Failure(std::move(clashes));
    std::vector<LinkInput> inputs;
    for (const auto& unit : program.units)
        inputs.push_back(linkInputOf(*unit));
    const bool withDevrt = options.rdc && options.devrt;
    static LruCache<LinkOutput> cache(32 << 20);
    std::string key = fmt::format("{} {} {} {}", installedToolkit(options.cuda).release.version.text(),
                                  arch.name(), withDevrt, options.maxRegisters);
    for (const LinkInput& input : inputs)
        key += fmt::format(" {} {} {}", input.name, input.bytes.size(), asText(input.bytes));
    if (auto cached = cache.find(key)) {
        cached->isFromCache = true;
        return std::move(*cached);
    }
    KL_ASSIGN(LinkOutput output, runJitLink(options.cuda, inputs, arch, withDevrt, options.maxRegisters));
    const auto needsDevrt = [](const UnitPointer& unit) { return ptx::usesDeviceRuntime(unit->module); };
    if (!output.succeeded && withDevrt && std::ranges::none_of(program.units, needsDevrt)) {
        // cudadevrt has no code for the embedded GPUs, and this program does not need it.
        KL_ASSIGN(output, runJitLink(options.cuda, inputs, arch, false, options.maxRegisters));
    }
    if (!output.succeeded)
        return Failure(readLinkLog(output.log, program));
    if (keeping == Keeping::Cached)
        cache.insert(std::move(key), output, output.cubin.size());
    return output;
}

Finding noKernels(const Program& program) {
    for (const Declaration& declared : program.units[0]->part.declarations)
        if (declared.isKernel && declared.isTemplate)
            return warning("no-kernels"_id,
                           fmt::format("The build has no kernels: nothing instantiates the template '{}'.",
                                       declared.name),
                           declared.where);
    return warning("no-kernels"_id, "The build has no kernels.", {program.sources[0].name});
}

/// Returns what the linker and its ptxas said, if the link succeeded.
std::string linkAndReadSymbols(Program& program, const std::stop_token& stop) {
    const Arch& arch = program.options.arch;
    Result<LinkOutput> linked;
    if (program.compile.state == State::Done && !stop.stop_requested()) {
        const Stopwatch clock;
        linked = linkUnits(program, arch, Keeping::Cached);
        program.link = {linked ? State::Done : State::Failed,
                        linked && linked->isFromCache ? std::nullopt : std::optional(clock.ms())};
        if (!linked)
            append(program.findings, linked.error());
    }
    program.symbols = collectSymbols(program, linked ? ByteView(linked->cubin) : ByteView());
    for (const auto& unit : program.units)
        readSpills(unit->output.log, program.symbols);
    readSpills(linked ? linked->info : "", program.symbols);
    if (linked && !arch.isVirtual)
        program.cubin = std::move(linked->cubin);
    const auto isUsersKernel = [](const Symbol& symbol) {
        return symbol.kind == SymbolKind::Kernel && !symbol.isInternal;
    };
    if (program.isLinked() && std::ranges::none_of(program.symbols, isUsersKernel))
        program.findings.push_back(noKernels(program));
    return linked ? linked->log + linked->info : "";
}

}  // namespace

Result<UnitPointer> compileUnit(const SourceFile& source, const BuildOptions& options) {
    bool compiled = false;
    KL_ASSIGN(UnitPointer unit, findOrCompile(source, options, compiled));
    if (hasErrors(unit->findings))
        return Failure(unit->findings);
    return unit;
}

std::shared_ptr<const Program> buildProgram(const std::vector<SourceFile>& sources,
                                            const BuildOptions& options, const PtxRewrite& rewrite,
                                            const std::stop_token& stop) {
    auto program = std::make_shared<Program>();
    program->sources = sources;
    program->options = options;
    compileAll(*program, options, rewrite, stop);
    linkAndReadSymbols(*program, stop);
    return program;
}

std::shared_ptr<const Program> buildProgramBeside(const std::function<void(const Program&)>& beside,
                                                  const std::vector<SourceFile>& sources,
                                                  const BuildOptions& options, const std::stop_token& stop) {
    if (!options.rdc || options.lto || options.debugInfo || options.arch.isVirtual)
        return buildProgram(sources, options, {}, stop);
    auto program = std::make_shared<Program>();
    program->sources = sources;
    program->options = options;
    BuildOptions toPtx = options;
    toPtx.stopsAtPtx = true;
    compileAll(*program, toPtx, {}, stop);
    std::future<void> besideEnds;  // Its destructor waits.
    if (program->compile.state == State::Done && program->compile.ms && !stop.stop_requested())
        besideEnds = std::async(std::launch::async, beside, *program);
    const std::string said = linkAndReadSymbols(*program, stop);
    // The lab reads ptxas's complaints from NVRTC's log, and unlinked symbols from NVRTC's machine code.
    static const RE2 ptxasWarning("ptxas.*warning");
    if (program->link.state == State::Failed || RE2::PartialMatch(said, ptxasWarning))
        return buildProgram(sources, options, {}, stop);
    return program;
}

std::shared_ptr<const Program> linkProgram(const std::vector<SourceFile>& sources,
                                           const BuildOptions& options, std::vector<UnitPointer> units) {
    auto program =
        std::make_shared<Program>(Program{.sources = sources, .options = options, .units = std::move(units)});
    program->compile.state = State::Done;
    for (const UnitPointer& unit : program->units) {
        append(program->findings, unit->findings);
        program->references.add(unit->module);
    }
    if (!hasErrors(program->findings))
        linkAndReadSymbols(*program, {});
    std::erase_if(program->findings, [](const Finding& finding) { return finding.id == "no-kernels"_id; });
    return program;
}

std::shared_ptr<const Program> relinked(const Program& program, std::vector<UnitPointer> units) {
    auto changed = std::make_shared<Program>(program);
    changed->units = std::move(units);
    Result<LinkOutput> linked = linkUnits(*changed, program.options.arch, Keeping::Once);
    changed->findings = linked ? Findings() : linked.error();
    changed->cubin = linked && !program.options.arch.isVirtual ? std::move(linked->cubin) : Bytes();
    return changed;
}

Result<Bytes> cubinFor(const Program& program, int gpuSm) {
    const Arch& arch = program.options.arch;
    if (!arch.isVirtual)
        return program.cubin;
    const Arch real{nearestArch(program.options.cuda, gpuSm).value_or(arch).sm, false, arch.suffix};
    return linkUnits(program, real, Keeping::Cached).map([](const LinkOutput& output) {
        return output.cubin;
    });
}

}  // namespace kernellab
