#include "app/commands/build_commands.h"

#include "app/commands/exec_command.h"
#include "core/analysis/listing/diagram.h"
#include "core/analysis/listing/occupancy.h"
#include "core/analysis/listing/ptx_listing.h"
#include "core/analysis/listing/sass_listing.h"
#include "core/base/text/strings.h"
#include "core/compiler/program/builder.h"
#include "core/lab/export/project.h"
#include "core/lab/report/tables.h"
#include "core/lab/report/text.h"
#include "core/lab/session/quick_fixes.h"

#include <fmt/format.h>

namespace kernellab {

namespace {

/// Without --emit, the ending of the output's name decides.
std::string kindToEmit(const BuildCommand& command) {
    if (!command.emitKind.empty() || command.output.empty())
        return command.emitKind;
    const std::string ending = toLower(fs::path(command.output).extension().string());
    return ending == ".ptx" ? "ptx" : ending == ".sass" ? "sass" : "cubin";
}

Result<std::string> renderEachKernel(const std::string& kind, const Program& program) {
    KL_ASSIGN(const Listing sass, kind == "flow" ? disassemble(program) : Listing());
    std::string text;
    for (const Symbol& kernel : program.symbols) {
        if (kernel.kind != SymbolKind::Kernel || kernel.isInternal)
            continue;
        KL_ASSIGN(const auto curve, kind == "flow" ? std::vector<Occupancy>() : occupancyOf(program, kernel));
        text += kind == "flow" ? toDot(controlFlow(sass, kernel.name), kernel.demangled)
                               : fmt::format("{}: {}\n{}\n", kernel.demangled, summarize(curve),
                                             occupancyTable(curve).text());
    }
    return text;
}

Result<std::string> render(const std::string& kind, const Program& program, bool allSymbols) {
    if (kind == "occupancy" || kind == "flow")
        return renderEachKernel(kind, program);
    if (kind == "launches")
        return toDot(launchGraph(program), "launches");
    if (kind == "ptx")
        return ptxListing(program).text;
    if (kind == "symbols")
        return symbolsAsText(program.symbols, allSymbols);
    if (kind == "sass")
        return disassemble(program).map([](const Listing& listing) { return listing.text; });
    return requireMachineCode(program).map([&program] { return std::string(asText(program.cubin)); });
}

}  // namespace

Status BuildCommand::perform(const Inputs& inputs, Answer& answer) const {
    if (emitKind == "cubin" && output.empty())
        return fail("wrong-call"_id, "A cubin is binary: name a file for it with -o.");
    const std::string kind = kindToEmit(*this);
    const std::string file = streamNamedBy(output) == 1 && kind != "cubin" ? "" : output;
    KL_CHECK(buildFiles(inputs, answer));
    KL_CHECK(checkOutputs(inputs, {file}, answer));
    answer.allSymbols = allSymbols;

    const Program& program = *answer.build->program;
    // After a failed link, the PTX and the symbols are what the user needs most.
    const bool canEmit = !program.units.empty() && (answer.build->ok() || kind == "ptx" || kind == "symbols");
    if (kind.empty() || !canEmit)
        return {};
    KL_ASSIGN(std::string text, render(kind, program, allSymbols));
    if (!file.empty())
        return writeFileAtomically(file, text);
    answer.emitted = {.kind = kind, .text = std::move(text)};
    return {};
}

Status DiffCommand::perform(const Inputs& inputs, Answer& answer) const {
    KL_CHECK(buildFiles(inputs, answer));
    if (variants.empty() && otherFile.empty())
        return fail("wrong-call"_id, "Say how the second build differs, with --with or --against.");
    BuildRequest other = answer.build->request;
    for (const std::string& variant : variants)
        KL_CHECK(applyVariant(other.overrides, variant));
    if (!otherFile.empty()) {
        KL_ASSIGN(const std::vector<SourceFile> sources, readSources({otherFile}));
        other.sources[0] = sources[0];
    }
    KL_ASSIGN(answer.versus, compareBuilds(*answer.build, *buildExperiment(other), emitKind == "ptx"));
    return {};
}

Status FixCommand::perform(const Inputs& inputs, Answer& answer) const {
    KL_CHECK(buildFiles(inputs, answer));
    KL_CHECK(checkOutputs(inputs, {output}, answer));
    const auto fixable = std::ranges::find_if(answer.findings, [](const Finding& finding) {
        return finding.remedy && finding.remedy->kind == Remedy::Kind::ReplaceText;
    });
    if (fixable == answer.findings.end())
        return fail("not-built"_id, "No finding has a quick fix to the source.", {},
                    "Options such as the arch are named in each finding's fix.");
    const Remedy remedy = *fixable->remedy;
    answer.diff = remedy.label + "\n" + previewOf(remedy, answer.build->request.sources[0].text);
    answer.findings.clear();
    if (verifies) {
        KL_ASSIGN(const std::string verdict, compareMains(inputs, answer.build->request, remedy.value));
        answer.diff += verdict;
    }
    return output.empty() ? Status() : writeFileAtomically(output, remedy.value);
}

Status ExportCommand::perform(const Inputs& inputs, Answer& answer) const {
    KL_CHECK(buildFiles(inputs, answer));
    if (!answer.build->ok())
        return {};
    append(answer.findings,
           withSeverity(installedToolkit(answer.build->cuda).nvcc.whyMissing, Severity::Note));
    const auto index = std::ranges::find(kExportTargets, target) - kExportTargets.begin();
    return exportProject(*answer.build, strategy, static_cast<ExportTarget>(index), folder);
}

}  // namespace kernellab
