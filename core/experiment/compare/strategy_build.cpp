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

std::optional<std::string> rewrittenUnit(const Unit& unit, const Program& program,
                                         const Additions& additions) {
    std::vector<const ptx::Function*> kernels;
    std::map<std::string, const ptx::Function*> byRole{{"between", unit.module.find("lab_between")},
                                                       {"clearing", unit.module.find("lab_clearing")}};
    for (const std::string& kernel : additions.kernels) {
        const bool isHome = program.sources[homeOf(program, kernel)].name == unit.source.name;
        kernels.push_back(isHome ? definitionIn(unit, kernel) : nullptr);
        byRole[fmt::format("step{}", kernels.size() - 1)] = kernels.back();
    }
    std::string ptx = withStepInlined(unit, kernels, additions.isReshaped);
    for (const Trigger trigger : additions.triggers)
        for (const auto& [role, kernel] : byRole)
            ptx += kernel ? programmaticCopy(unit, *kernel, trigger, role) : "";
    return ptx == unit.output.ptx ? std::nullopt : std::optional(std::move(ptx));
}

}  // namespace

Result<std::shared_ptr<const Program>> buildWithAdditions(const Program& program,
                                                          const Additions& additions) {
    if (additions.code.empty() && additions.triggers.empty())
        return std::make_shared<Program>(program);
    std::vector<SourceFile> sources = program.sources;
    if (!additions.code.empty())
        sources[homeOf(program, additions.kernels.at(0))].text += "\n" + additions.code;
    BuildOptions options = program.options;
    options.allowsNvcc = program.isFromNvcc();
    const auto built = buildProgram(
        sources, options, [&](const Unit& unit) { return rewrittenUnit(unit, program, additions); });
    for (const Finding& finding : built->findings)
        if (finding.severity == Severity::Error)
            return fail("compiler"_id, "The generated code does not build: " + finding.message);
    return built;
}

Result<std::shared_ptr<const Program>> buildWithForms(const CodeSubject& subject,
                                                      const std::vector<StrategyForm>& forms) {
    Additions additions{.kernels = {}, .code = {}, .isReshaped = hasMixedBlocks(subject.loop)};
    for (const Launch& launch : subject.loop.launches)
        additions.kernels.push_back(launch.kernel);
    std::vector<CodePiece> pieces;
    for (const StrategyForm& form : forms) {
        pieces.insert(pieces.end(), form.pieces.begin(), form.pieces.end());
        if (form.trigger)
            additions.triggers.insert(*form.trigger);
    }
    if (!pieces.empty())
        additions.code = generateCode(subject, pieces);
    return buildWithAdditions(subject.program, additions);
}

}  // namespace kernellab
