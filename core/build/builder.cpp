#include "core/build/builder.h"

#include "core/base/lru_cache.h"
#include "core/base/stopwatch.h"
#include "core/base/strings.h"
#include "core/build/jit_link.h"
#include "core/doctor/compiler_log.h"
#include "core/doctor/link_log.h"
#include "core/ptx/parser.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

using State = StageReport::State;
using UnitPointer = std::shared_ptr<const Unit>;

std::string unitKey(const SourceFile& source, const std::vector<Header>& headers,
                    const BuildOptions& options) {
    std::vector<std::string> parts{source.text,
                                   canonicalName(source.name),
                                   source.name,
                                   options.arch.name(),
                                   options.standard,
                                   fmt::format("{} {}", options.rdc, options.debugInfo),
                                   join(options.includeFolders, "\n"),
                                   join(options.defines, "\n"),
                                   join(options.instantiate, "\n")};
    for (const Header& header : headers)
        parts.insert(parts.end(), {header.file.name, header.file.text});
    return join(parts, std::string_view("\0", 1));
}

void readStructure(Unit& unit) {
    std::map<std::string, std::string> namesByPath{{canonicalName(unit.source.name), unit.source.name}};
    for (const Header& header : unit.headers)
        namesByPath[canonicalName(header.file.name)] = header.file.name;
    Result<ptx::Module> module = ptx::parse(unit.output.ptx);
    if (!module)
        return append(unit.findings, module.error());
    unit.module = std::move(*module);
    for (const auto& file : unit.module.files)
        if (const auto name = namesByPath.find(canonicalName(file.second)); name != namesByPath.end())
            unit.userFiles[file.second] = name->second;
}

/// `compiled` tells whether NVRTC ran.
Result<UnitPointer> findOrCompile(const SourceFile& source, const BuildOptions& options, bool& compiled) {
    static LruCache<UnitPointer> cache(32 << 20);
    static std::mutex oneCompileAtATime;
    KL_CHECK(checkSourceLimits(source));
    auto unit = std::make_shared<Unit>();
    unit->source = source;
    KL_ASSIGN(unit->headers, findHeaders(source, options.includeFolders));
    std::string key = unitKey(source, unit->headers, options);
    if (auto cached = cache.find(key))
        return std::move(*cached);

    const std::lock_guard lock(oneCompileAtATime);
    compiled = true;
    KL_ASSIGN(unit->output, runNvrtc(source, unit->headers, options));
    unit->declarations = findDeclarations(source);
    for (const Header& header : unit->headers)
        std::ranges::move(findDeclarations(header.file), std::back_inserter(unit->declarations));
    unit->findings = readCompilerLog(*unit, options);
    if (unit->output.succeeded) {
        readStructure(*unit);
        constexpr std::size_t kParsedBytesPerPtxByte = 12;
        cache.insert(std::move(key), unit,
                     unit->output.ptx.size() * kParsedBytesPerPtxByte + unit->output.cubin.size());
    }
    return unit;
}

UnitPointer rewritten(UnitPointer unit, const PtxRewrite& rewrite) {
    std::optional<std::string> ptx = rewrite && unit->output.succeeded ? rewrite(*unit) : std::nullopt;
    if (!ptx)
        return unit;
    auto changed = std::make_shared<Unit>(*unit);
    changed->output.ptx = std::move(*ptx);
    changed->output.cubin.clear();
    readStructure(*changed);
    return changed;
}

void compileAll(Program& program, const PtxRewrite& rewrite) {
    const Stopwatch clock;
    bool compiled = false;
    BuildOptions options = program.options;
    for (const SourceFile& source : program.sources) {
        const Result<UnitPointer> unit =
            findOrCompile(source, options, compiled).map([&rewrite](const UnitPointer& own) {
                return rewritten(own, rewrite);
            });
        append(program.findings, unit ? (*unit)->findings : unit.error());
        if (unit && (*unit)->output.succeeded) {
            program.units.push_back(*unit);
            program.references.add((*unit)->module);
        }
        options.instantiate.clear();
    }
    program.compile = {hasErrors(program.findings) ? State::Failed : State::Done,
                       compiled ? std::optional(clock.ms()) : std::nullopt};
}

Result<Bytes> linkUnits(const Program& program, const Arch& arch) {
    const BuildOptions& options = program.options;
    if (!options.rdc && program.units.size() > 1) {
        Finding finding = error("rdc-off", "Several files can only be linked as relocatable device code.");
        finding.remedy = turnOnRdc();
        return fail(std::move(finding));
    }
    if (!options.rdc && !options.arch.isVirtual)
        return program.units[0]->output.cubin;

    if (Findings mismatches = findMismatchedPrototypes(program); !mismatches.empty())
        return Failure(std::move(mismatches));
    std::vector<LinkInput> inputs;
    for (const auto& unit : program.units)
        inputs.push_back({unit->source.name,
                          unit->output.cubin.empty() ? asBytes(unit->output.ptx) : unit->output.cubin,
                          unit->output.cubin.empty()});
    const bool withDevrt = options.rdc && options.devrt;
    KL_ASSIGN(LinkOutput output, runJitLink(inputs, arch, withDevrt));
    const auto needsDevrt = [](const UnitPointer& unit) { return contains(unit->output.ptx, "__cudaCDP"); };
    if (!output.succeeded && withDevrt && std::ranges::none_of(program.units, needsDevrt)) {
        // cudadevrt has no code for the embedded GPUs, and this program does not need it.
        KL_ASSIGN(output, runJitLink(inputs, arch, false));
    }
    if (!output.succeeded)
        return Failure(readLinkLog(output.log, program));
    return std::move(output.cubin);
}

Finding noKernels(const Program& program) {
    for (const Declaration& declared : program.units[0]->declarations)
        if (declared.isKernel && declared.isTemplate)
            return warning("no-kernels",
                           fmt::format("The build has no kernels: nothing instantiates the template '{}'.",
                                       declared.name),
                           declared.where);
    return warning("no-kernels", "The build has no kernels.", {program.sources[0].name});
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
                                            const BuildOptions& options, const PtxRewrite& rewrite) {
    auto program = std::make_shared<Program>();
    program->sources = sources;
    program->options = options;
    compileAll(*program, rewrite);

    Result<Bytes> linked;
    if (program->compile.state == State::Done) {
        const Stopwatch clock;
        linked = linkUnits(*program, options.arch);
        program->link = {linked ? State::Done : State::Failed, clock.ms()};
        if (!linked)
            append(program->findings, linked.error());
    }
    program->symbols = collectSymbols(*program, linked ? ByteView(*linked) : ByteView());
    if (linked && !options.arch.isVirtual)
        program->cubin = std::move(*linked);
    const auto isUsersKernel = [](const Symbol& symbol) {
        return symbol.kind == SymbolKind::Kernel && !symbol.isInternal;
    };
    if (program->isLinked() && std::ranges::none_of(program->symbols, isUsersKernel))
        program->findings.push_back(noKernels(*program));
    return program;
}

Result<Bytes> cubinFor(const Program& program, int gpuSm) {
    const Arch& arch = program.options.arch;
    if (!arch.runsOn(gpuSm)) {
        const Arch own{gpuSm};
        Finding finding = error(
            "no-binary-for-gpu",
            fmt::format("Code built for {} does not load on this GPU, which is {}.", arch.name(), own.name()),
            {}, fmt::format("Build for {}.", own.name()));
        finding.remedy = useArch(own);
        return fail(std::move(finding));
    }
    if (!arch.isVirtual)
        return program.cubin;
    return linkUnits(program, {gpuSm, false, arch.suffix});
}

}  // namespace kernellab
