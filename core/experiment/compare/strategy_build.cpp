#include "core/experiment/compare/strategy_build.h"

#include "core/base/text/demangle.h"
#include "core/compiler/program/builder.h"
#include "core/experiment/compare/step_function.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

/// By its demangled name, since added code can change the symbols of an anonymous namespace.
const ptx::Function* definitionIn(const Unit& unit, const std::string& kernel) {
    const std::string wanted = demangle(kernel);
    const auto found = std::ranges::find_if(unit.module.functions, [&wanted](const ptx::Function& function) {
        return function.isKernel && function.hasBody && demangle(function.name) == wanted;
    });
    return found == unit.module.functions.end() ? nullptr : &*found;
}

std::optional<std::string> rewrittenUnit(const Unit& unit, const CodeSubject& subject,
                                         const std::set<Trigger>& triggers) {
    std::vector<const ptx::Function*> kernels;
    std::map<std::string, const ptx::Function*> byRole{{"between", unit.module.find("lab_between")},
                                                       {"clearing", unit.module.find("lab_clearing")}};
    for (const Launch& launch : subject.loop.launches) {
        const bool isHome =
            subject.program.sources[homeOf(subject.program, launch.kernel)].name == unit.source.name;
        kernels.push_back(isHome ? definitionIn(unit, launch.kernel) : nullptr);
        byRole[fmt::format("step{}", kernels.size() - 1)] = kernels.back();
    }
    std::string ptx = withStepInlined(unit, kernels, hasMixedBlocks(subject.loop));
    for (const Trigger trigger : triggers)
        for (const auto& [role, kernel] : byRole)
            ptx += kernel ? programmaticCopy(unit, *kernel, trigger, role) : "";
    return ptx == unit.output.ptx ? std::nullopt : std::optional(std::move(ptx));
}

}  // namespace

Result<std::shared_ptr<const Program>> buildWithForms(const CodeSubject& subject,
                                                      const std::vector<StrategyForm>& forms) {
    const Program& program = subject.program;
    std::vector<CodePiece> pieces;
    std::set<Trigger> triggers;
    for (const StrategyForm& form : forms) {
        pieces.insert(pieces.end(), form.pieces.begin(), form.pieces.end());
        if (form.trigger)
            triggers.insert(*form.trigger);
    }
    if (pieces.empty() && triggers.empty())
        return std::make_shared<Program>(program);
    std::vector<SourceFile> sources = program.sources;
    if (!pieces.empty())
        sources[homeOf(program, subject.loop.launches[0].kernel)].text +=
            "\n" + generateCode(subject, pieces);
    BuildOptions options = program.options;
    options.allowsNvcc = program.isFromNvcc();
    const auto built = buildProgram(sources, options,
                                    [&](const Unit& unit) { return rewrittenUnit(unit, subject, triggers); });
    for (const Finding& finding : built->findings)
        if (finding.severity == Severity::Error)
            return fail("compiler"_id, "The generated code does not build: " + finding.message);
    return built;
}

}  // namespace kernellab
