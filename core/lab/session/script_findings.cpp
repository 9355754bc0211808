#include "core/lab/session/script_findings.h"

#include "core/analysis/logs/explanation.h"
#include "core/base/text/demangle.h"
#include "core/base/text/line_map.h"
#include "core/base/text/strings.h"
#include "core/base/text/text_edits.h"
#include "core/code/cpp/pasted_text.h"
#include "core/code/cpp/tokens.h"
#include "core/lab/session/notebook.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace kernellab {

Findings noteWhatIsBuilt(const std::vector<SourceFile>& sources) {
    const SourceFile& source = sources[0];
    Findings findings;
    if (isNotebookName(source.name)) {
        const std::string file = notebookFileOf(source.name);
        const std::size_t cells = readCudaCells(file).value_or(std::vector<SourceFile>()).size();
        if (cells > sources.size())
            findings.push_back(note(
                "notebook-cell"_id,
                fmt::format("Of the notebook's {} cells with CUDA source, only this one is built.", cells),
                {source.name}, fmt::format("Name another by its number, as in '{}'.", source.name)));
    }
    for (const EmbeddedSource& embedded : findEmbeddedSources(source.text)) {
        findings.push_back(note("python-source"_id,
                                "This is Python. The lab builds the CUDA string that starts here.",
                                {source.name, embedded.line}));
        findings.back().remedy = Remedy{Remedy::Kind::OpenText, "Open the string in a tab",
                                        std::string(trim(embedded.text)) + "\n"};
        if (optionsOfScript(source.text).addsExternC && !contains(embedded.text, "extern \"C++\"") &&
            std::ranges::count(codeTokens(embedded.text), "template", &Token::text) > 0)
            findings.push_back(
                warning("python-source"_id,
                        "PyCUDA puts this string inside extern \"C\", where a template cannot stand.",
                        {source.name, embedded.line},
                        "Pass no_extern_c=True, and declare the kernels extern \"C\" yourself."));
    }
    return findings;
}

Findings takeArchOfScript(const SourceFile& source, TargetWish wish, Experiment& experiment) {
    const ScriptOptions script = optionsOfScript(source.text);
    const std::optional<Arch> arch = parseArch(script.arch);
    if (experiment.arch || !arch)
        return {};
    const Location where{source.name, script.archLine};
    wish.arch = arch;
    Findings findings = checkArch(wish, where);
    if (!hasErrors(findings)) {
        experiment.arch = arch;
        experiment.archWhere = where;
    }
    for (Finding& finding : findings) {
        if (finding.remedy && finding.remedy->kind != Remedy::Kind::SetArch) {
            finding.severity = Severity::Warning;
            finding.fix += " Until then, the lab builds for its default arch.";
            continue;
        }
        finding.remedy.reset();
        // The script's own toolkit may well know an arch that this one has dropped.
        if (std::exchange(finding.severity, Severity::Warning) == Severity::Error) {
            finding.fix =
                "The lab builds for its default arch instead. The script needs a toolkit that has this one.";
            continue;
        }
        const std::string real = arch->real().name();
        const LineMap map(source.text);
        const std::size_t at = source.text.find(script.arch, map.startOf(script.archLine));
        finding.fix =
            fmt::format("Write '{}' in the script. Or name no arch, and it builds for the GPU.", real);
        finding.remedy =
            Remedy{Remedy::Kind::ReplaceText, fmt::format("Change the script's arch to {}", real),
                   TextEdits().replace(at, at + script.arch.size(), real).appliedTo(source.text)};
    }
    return findings;
}

Findings checkLookUps(const SourceFile& source, const Program& program) {
    Findings findings;
    if (findEmbeddedSources(source.text).empty())
        return findings;
    const bool addsExternC = optionsOfScript(source.text).addsExternC;
    for (const NameLookUp& lookUp : lookUpsIn(source.text)) {
        const std::string& name = lookUp.name;
        for (const Symbol& symbol : program.symbols) {
            if (symbol.isInternal || shortName(symbol.name) != name)
                continue;
            if (symbol.kind == SymbolKind::Function)
                findings.push_back(
                    warning("device-function-not-kernel"_id,
                            fmt::format("'{}' is looked up, but it is a __device__ function.", name),
                            symbol.where)
                        .about(name));
            else if (symbol.kind == SymbolKind::Kernel && symbol.name != name && !addsExternC)
                findings.push_back(
                    warning("mangled-name"_id,
                            fmt::format("'{}' is looked up, but the module has it as {}.", name, symbol.name),
                            symbol.where)
                        .about(name));
        }
    }
    return findings;
}

}  // namespace kernellab
