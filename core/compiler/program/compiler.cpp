#include "core/compiler/program/compiler.h"

#include "core/base/text/lru_cache.h"
#include "core/base/text/strings.h"
#include "core/code/ptx/parser.h"
#include "core/code/ptx/scanner.h"
#include "core/compiler/program/beginner_slips.h"
#include "core/compiler/program/compiler_log.h"
#include "core/compiler/program/separation.h"
#include "core/compiler/toolkit/nvcc.h"
#include "core/compiler/toolkit/toolkit.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {

namespace {

// A build that was overtaken still fills the cache, unless reading its PTX would take long.
constexpr std::size_t kLongPtxBytes = 4 << 20;

std::string unitKey(const SourceFile& source, const std::vector<Header>& headers,
                    const BuildOptions& options) {
    std::vector<std::string> parts{source.text,
                                   canonicalName(source.name),
                                   source.name,
                                   options.arch.name(),
                                   options.standard,
                                   installedToolkit(options.cuda).release.version.text(),
                                   fmt::format("{} {} {} {} {} {}", options.rdc, options.debugInfo,
                                               options.fastMath, options.maxRegisters, options.lto,
                                               options.stopsAtPtx),
                                   join(options.includeFolders, "\n"),
                                   join(options.defines, "\n"),
                                   join(options.instantiate, "\n")};
    for (const Header& header : headers)
        parts.insert(parts.end(), {header.file.name, header.file.text});
    return join(parts, std::string_view("\0", 1));
}

void readStructure(Unit& unit) {
    std::map<std::string, std::string> namesByPath{
        {canonicalName(nameForCompiler(unit.source.name)), unit.source.name}};
    for (const Header& header : unit.headers)
        namesByPath[canonicalName(nameForCompiler(header.file.name))] = header.file.name;
    Result<ptx::Module> module = ptx::parse(unit.output.ptx);
    if (!module) {
        unit.output.succeeded = false;
        for (Finding& finding : module.error())
            finding.where.file = unit.source.name;
        return append(unit.findings, module.error());
    }
    unit.module = std::move(*module);
    if (isPtxSource(unit.source))
        return ptx::placeInItself(unit.module, unit.source.name, unit.userFiles);
    for (const auto& file : unit.module.files)
        if (const auto name = namesByPath.find(canonicalName(file.second)); name != namesByPath.end())
            unit.userFiles[file.second] = name->second;
}

Status compileDevicePart(Unit& unit, const BuildOptions& options) {
    KL_ASSIGN(unit.output, runNvrtc(unit.source, unit.part, options));
    unit.findings = readCompilerLog(unit, options);
    // A name that the lab made up must not fail the user's build. Its own are judged by the caller.
    const auto isInName = [](const Finding& finding) {
        return contains(finding.where.file, kNameExpressionFile);
    };
    if (!unit.part.instances.empty() && std::ranges::any_of(unit.findings, isInName)) {
        std::vector<std::string>& instances = unit.part.instances;
        std::vector<std::string> rejected;
        for (const std::string& name : instances)
            if (contains(unit.output.log, "(" + name + ")") || contains(unit.output.log, name + "\n"))
                rejected.push_back(name);
        for (const std::string& name : rejected.empty() ? instances : rejected)
            unit.part.unknownInstances.push_back({{unit.source.name}, name});
        std::erase_if(instances, [&](const std::string& name) {
            return rejected.empty() || std::ranges::count(rejected, name) > 0;
        });
        KL_ASSIGN(unit.output, runNvrtc(unit.source, unit.part, options));
        unit.findings = readCompilerLog(unit, options);
    }
    explainSeparation(unit, options);
    explainBeginnerSlips(unit, options);
    return {};
}

void tryNvcc(Unit& unit, const BuildOptions& options, const std::stop_token& stop) {
    std::optional<std::string> ptx = ptxFromNvcc(unit.source, unit.headers, options, stop);
    if (!ptx)
        return;
    const auto reason = std::ranges::find_if(unit.findings, [](const Finding& finding) {
        return finding.severity == Severity::Error || finding.id == "template-not-instantiated"_id;
    });
    Finding fallback =
        note("built-by-nvcc"_id,
             "The device part could not be separated from the host code, so nvcc built this file.",
             {unit.source.name});
    fallback.related = {{reason->where, reason->message}};
    unit.findings = {fallback};
    unit.output = {true, {}, std::move(*ptx)};
    unit.isFromNvcc = true;
}

Status compileSource(Unit& unit, const BuildOptions& options, const std::stop_token& stop) {
    KL_ASSIGN(unit.part,
              separateDevicePart(unit.source, unit.headers,
                                 {options.includeFolders, installedToolkit(options.cuda).includeFolders(),
                                  macrosOfCompile(options), options.instantiate}));
    KL_CHECK(compileDevicePart(unit, options));
    // nvcc would read the headers from the disk.
    const auto isUnsaved = [&options](const Header& header) {
        return std::ranges::count(options.unsaved, canonicalName(header.file.name), &SourceFile::name) > 0;
    };
    if (options.allowsNvcc && unit.mayNeedNvcc() && std::ranges::none_of(unit.headers, isUnsaved))
        tryNvcc(unit, options, stop);
    return {};
}

}  // namespace

bool isPtxSource(const SourceFile& source) {
    if (toLower(source.name).ends_with(".ptx"))
        return true;
    return ptx::Scanner(source.text).peek() == ".version";
}

Result<UnitPointer> findOrCompile(const SourceFile& source, const BuildOptions& options, bool& compiled,
                                  const std::stop_token& stop) {
    static LruCache<UnitPointer> cache(32 << 20);
    KL_CHECK(checkSourceLimits(source));
    auto unit = std::make_shared<Unit>();
    unit->source = source;
    KL_ASSIGN(unit->headers, findHeaders(source, options.includeFolders, options.unsaved));
    std::string key = unitKey(source, unit->headers, options);
    if (auto cached = cache.find(key); cached && !(options.allowsNvcc && (*cached)->mayNeedNvcc()))
        return std::move(*cached);

    compiled = true;
    if (isPtxSource(source))
        unit->output = {true, {}, source.text};
    else
        KL_CHECK(compileSource(*unit, options, stop));
    if (stop.stop_requested() && unit->output.ptx.size() > kLongPtxBytes)
        return fail("stopped"_id, "The build was stopped.");
    if (unit->output.succeeded) {
        readStructure(*unit);
        constexpr std::size_t kParsedBytesPerPtxByte = 12;
        cache.insert(std::move(key), unit,
                     unit->output.ptx.size() * kParsedBytesPerPtxByte + unit->output.cubin.size());
    }
    return unit;
}

UnitPointer withPtx(const Unit& unit, std::string ptx) {
    auto changed = std::make_shared<Unit>(unit);
    changed->output.ptx = std::move(ptx);
    changed->output.cubin.clear();
    changed->output.ltoIr.clear();
    readStructure(*changed);
    return changed;
}

}  // namespace kernellab
