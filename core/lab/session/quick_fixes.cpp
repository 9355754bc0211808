#include "core/lab/session/quick_fixes.h"

#include "core/analysis/logs/explanation.h"
#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/code/cpp/pasted_text.h"
#include "core/code/port/tail_port.h"
#include "core/compiler/program/compiler.h"
#include "core/experiment/block/form.h"
#include "core/lab/session/heap_fix.h"
#include "core/lab/session/slip_fixes.h"
#include "core/lab/session/source_fix.h"

#include <dtl/dtl.hpp>
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <bit>
#include <sstream>

namespace kernellab {

namespace {

std::optional<Remedy> addExternC(const Build& build, const std::string& name) {
    SourceFix fix(build);
    int definitions = 0;
    for (const OutlineEntry& kernel : fix.functions) {
        if (kernel.name != name)
            continue;
        const std::string_view line = fix.map.line(kernel.firstLine);
        definitions += kernel.isDefinition ? 1 : 0;
        if (contains(line, "template") || contains(kernel.signature, "static") ||
            !contains(line, "__global__"))
            return std::nullopt;
        const std::size_t qualifier = line.rfind("__global__", line.find(name + "("));
        if (qualifier == std::string_view::npos)
            return std::nullopt;
        fix.edits.insert(fix.map.startOf(kernel.firstLine) + qualifier, "extern \"C\" ");
    }
    return definitions == 1 ? std::optional(fix.remedy(fmt::format("Declare {} extern \"C\"", name)))
                            : std::nullopt;
}

std::optional<Remedy> wrapInKernel(const Build& build, const std::string& name) {
    SourceFix fix(build);
    const auto function = std::ranges::find_if(fix.functions, [&name](const OutlineEntry& entry) {
        return entry.name == name && entry.isDefinition;
    });
    const std::vector<Declaration>& declarations = build.program->units.at(0)->part.declarations;
    const auto declared = std::ranges::find_if(
        declarations, [&name](const Declaration& one) { return one.name == name && one.isDefinition; });
    if (function == fix.functions.end() || declared == declarations.end() || declared->isTemplate ||
        function->isMember)
        return std::nullopt;
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    for (const DeclaredParameter& parameter : declared->parameters) {
        arguments.push_back(parameter.name.empty() ? fmt::format("argument{}", arguments.size() + 1)
                                                   : parameter.name);
        parameters.push_back(replaceAll(parameter.type, "&", "") + " " + arguments.back());
    }
    const std::string call = fmt::format("{}({})", name, join(arguments, ", "));
    static const RE2 specifiers(R"(\b(__\w+__|static|inline|constexpr|extern)\b|"C")");
    std::string result = function->signature.substr(0, function->signature.find(name + "("));
    RE2::GlobalReplace(&result, specifiers, "");
    const bool returns = trim(result) != "void";
    std::string wrapper = "\n\n";
    if (returns)
        wrapper += fmt::format("__device__ {} {}_result;\n", trim(result), name);
    wrapper += fmt::format("extern \"C\" __global__ void {}_kernel({}) {{\n", name, join(parameters, ", "));
    // A function that asks which thread it is was written for all of them.
    static const RE2 threadIndex(R"(\b(threadIdx|blockIdx|__syncthreads)\b)");
    const bool isForAll =
        RE2::PartialMatch(std::string(fix.map.lines(function->firstLine, function->lastLine)), threadIndex);
    const std::string ifFirst = "if (threadIdx.x == 0 && blockIdx.x == 0) ";
    if (!isForAll)
        wrapper += fmt::format("  {}{}{};\n}}", ifFirst, returns ? name + "_result = " : "", call);
    else if (returns)
        wrapper += fmt::format("  auto result = {};\n  {}{}_result = result;\n}}", call, ifFirst, name);
    else
        wrapper += fmt::format("  {};\n}}", call);
    const std::string_view lastLine = fix.map.line(function->lastLine);
    const std::size_t endOfString = std::min({lastLine.find("\"\"\"", lastLine.find('}')),
                                              lastLine.find("'''", lastLine.find('}')), lastLine.size()});
    fix.edits.insert(fix.map.startOf(function->lastLine) + endOfString, wrapper);
    for (const NameLookUp& lookUp : findEmbeddedSources(fix.source.text).empty() ? std::vector<NameLookUp>()
                                                                                 : lookUpsIn(fix.source.text))
        if (lookUp.name == name)
            fix.edits.insert(lookUp.end, "_kernel");

    for (const Setting* launch : build.experiment.allLaunches())
        if (const Setting* kernel = launch->find("kernel"); kernel && kernel->text == name)
            editFormText(*kernel, fix.source.text, name + "_kernel", fix.edits);
    Remedy remedy = fix.remedy(fmt::format("Wrap {} in a {}kernel", name, isForAll ? "" : "one-thread "));
    if (const auto experiment = parseExperiment({{}, remedy.value});
        returns && experiment && experiment->hasBlock)
        remedy.value = withSectionValue(experiment->root, remedy.value, "variables", name + "_result", "{}");
    return remedy;
}

std::optional<Remedy> raisePendingLimit(const Build& build, const Finding& finding) {
    constexpr std::int64_t kDefaultLimit = 2048;
    const Setting* limits = build.experiment.root.find("limits");
    const Setting* setting = limits ? limits->find("pending_launches") : nullptr;
    const Params params =
        resolveParams(build.experiment, build.request.overrides.assignments).value_or(Params());
    const std::int64_t limit =
        setting ? setting->asInteger(params, 1, 1 << 30).value_or(kDefaultLimit) : kDefaultLimit;
    const auto lost = static_cast<std::int64_t>(finding.count);
    const std::uint64_t wanted = std::bit_ceil(static_cast<std::uint64_t>(limit + std::max(lost, limit)));
    return Remedy{Remedy::Kind::ReplaceText, "Raise the limit to " + withCommas(wanted),
                  withSectionValue(build.experiment.root, build.request.sources[0].text, "limits",
                                   "pending_launches", std::to_string(wanted))};
}

std::optional<Remedy> turnIntoSetup(const Build& build, const Finding& finding) {
    const std::string& text = build.request.sources[0].text;
    for (const Setting* launch : build.experiment.launches()) {
        const std::size_t heading = LineMap(text).offsetOf(launch->where);
        const std::size_t end = text.find("]]", heading);
        if (launch->find("kernel")->where == finding.where && text.compare(heading, 2, "[[") == 0)
            return Remedy{Remedy::Kind::ReplaceText, "Make it a [[setup]]",
                          TextEdits().replace(heading, end, "[[setup").appliedTo(text)};
    }
    return std::nullopt;
}

void offerPort(const Build& build, Finding& finding) {
    const SourceFile& source = build.request.sources[0];
    const auto headers = findHeaders(source, build.program->options.includeFolders, build.request.unsaved);
    if (Result<std::string> ported = portToTailLaunches(source, headers.value_or(std::vector<Header>())))
        finding.remedy =
            Remedy{Remedy::Kind::ReplaceText, "Port the waits to tail launches", std::move(*ported)};
    else
        finding.related.push_back(
            {ported.error()[0].where, "The lab cannot port this. " + ported.error()[0].message});
}

void offerQuickFix(const Build& build, Finding& finding) {
    const SourceFile& source = build.request.sources[0];
    const bool isHere = finding.where.file == source.name && !isPtxSource(source);
    if (finding.id == "device-sync-removed"_id && !isPtxSource(source))
        offerPort(build, finding);
    else if (isHere && isSlip(build, finding))
        finding.remedy = fixOfSlip(build, finding);
    else if (finding.id == "pending-launch-limit"_id && hasFinding(build.findings, "endless-recursion"_id))
        finding.fix = "End the recursion: no limit is high enough for it.";
    else if (finding.id == "pending-launch-limit"_id && build.experiment.hasBlock)
        finding.remedy = raisePendingLimit(build, finding);
    else if (!isHere || build.program->units.empty())
        return;
    else if (finding.id == "local-pointer-to-child"_id && finding.where.line > 0)
        offerHeapFix(build, finding);
    else if (finding.id == "device-function-not-kernel"_id)
        finding.remedy = wrapInKernel(build, finding.subject);
    else if (finding.id == "launch-not-compared"_id && finding.severity == Severity::Warning)
        finding.remedy = turnIntoSetup(build, finding);
    else if (finding.id == "mangled-name"_id)
        finding.remedy = addExternC(build, finding.subject);
}

}  // namespace

void offerQuickFixes(const Build& build, Findings& findings) {
    constexpr int kMostOffered = 8;
    int offered = build.request.isExamined ? kMostOffered : 0;
    for (Finding& finding : findings) {
        if (finding.remedy || offered >= kMostOffered)
            continue;
        offerQuickFix(build, finding);
        offered += finding.remedy ? 1 : 0;
    }
}

std::optional<Remedy> quickFixFor(const Build& build, const Symbol& symbol) {
    const FunctionName name = parseFunctionName(symbol.name);
    if (symbol.isInternal || isPtxSource(build.request.sources[0]))
        return std::nullopt;
    if (symbol.kind == SymbolKind::Function)
        return wrapInKernel(build, name.bareName());
    return symbol.kind == SymbolKind::Kernel && name.isMangled ? addExternC(build, name.bareName())
                                                               : std::nullopt;
}

void applyToOptions(const Remedy& remedy, Overrides& overrides) {
    overrides.rdc |= remedy.kind == Remedy::Kind::EnableRdc;
    overrides.devrt |= remedy.kind == Remedy::Kind::EnableDevrt;
    if (remedy.kind == Remedy::Kind::FreeToolkit)
        overrides.cuda = 0;
    if (remedy.kind == Remedy::Kind::SetArch)
        overrides.arch = remedy.value;
}

std::string previewOf(const Remedy& remedy, std::string_view text) {
    const auto linesOf = [](std::string_view whole) {
        const std::vector<std::string_view> lines = split(whole, '\n');
        return std::vector<std::string>(lines.begin(), lines.end());
    };
    dtl::Diff<std::string> diff(linesOf(text), linesOf(remedy.kind == Remedy::Kind::AppendText
                                                           ? std::string(text) + "\n" + remedy.value
                                                           : remedy.value));
    diff.compose();
    diff.composeUnifiedHunks();
    std::ostringstream preview;
    diff.printUnifiedFormat(preview);
    return preview.str();
}

}  // namespace kernellab
