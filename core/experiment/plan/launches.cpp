#include "core/experiment/plan/launches.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/experiment/plan/types.h"
#include "core/experiment/plan/values.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

/// 2 for the full name, 1 for the name without its namespaces, 0 for another name.
int nameFit(const Symbol& symbol, std::string_view written) {
    const FunctionName name = parseFunctionName(symbol.name);
    written.remove_prefix(written.starts_with("::") ? 2 : 0);
    if (written == symbol.name || written == name.name)
        return 2;
    const bool inNamespace = name.isMangled ? name.name.ends_with(fmt::format("::{}", written))
                                            : written.ends_with("::" + name.name);
    return inNamespace || written == name.bareName() ? 1 : 0;
}

Failure kernelNotFound(const Program& program, const std::string& written) {
    for (const auto& unit : program.units) {
        for (const Declaration& declared : unit->part.declarations) {
            if (declared.name != written.substr(written.rfind(':') + 1))
                continue;
            if (!declared.isKernel)
                return fail(
                    error("device-function-not-kernel"_id,
                          fmt::format("'{}' is a __device__ function, and the host can only launch kernels.",
                                      written))
                        .about(written));
            if (declared.isTemplate)
                return fail("kernel-not-in-module"_id, fmt::format("'{}' is a template.", written), {},
                            fmt::format("Name the instance to launch, as in \"{}<float>\".", written));
        }
    }
    std::vector<std::string> names;
    for (const Symbol& symbol : program.symbols)
        if (symbol.kind == SymbolKind::Kernel && !symbol.isInternal)
            names.push_back(shortName(symbol.name));
    return fail("kernel-not-in-module"_id,
                fmt::format("The program has no kernel '{}'.{}", written, suggestion(written, names)), {},
                names.empty() ? "" : fmt::format("Its kernels are: {}.", join(names, ", ")));
}

/// A dimension that changes from step to step goes to `slots`, if that is set, and counts as 1 here.
Result<Dim3> planExtent(const Setting& table, std::string_view key, const Plan& plan,
                        std::vector<StepSlot>* slots) {
    KL_ASSIGN(const Setting* setting, table.require(key));
    const std::vector<const Setting*> parts = setting->asList();
    if (parts.empty() || parts.size() > 3)
        return setting->mistake(fmt::format("'{}' is one number, or two or three in an array.", key));
    Dim3 extent{1, 1, 1};
    for (std::size_t i = 0; i < parts.size(); ++i) {
        // Where a param is called `step`, a grid that has a value with it means that one.
        const Result<std::int64_t> fixed = parts[i]->asInteger(plan.params, 0, UINT32_MAX);
        if (slots && !fixed) {
            KL_ASSIGN(auto slot, planStepSlot(*parts[i], i, Scalar::U32, plan));
            if (slot) {
                slots->push_back(std::move(*slot));
                continue;
            }
        }
        KL_ASSIGN(extent[i], fixed);
    }
    return extent;
}

/// cooperative_groups finds its grid barrier through %envreg, which only a cooperative launch sets.
bool usesGridBarrier(const Program& program, const std::string& kernel) {
    std::set<std::string> functions = program.references.reachedFrom(kernel);
    std::erase_if(functions, [&program](const std::string& name) {
        return program.findSymbol(name) && program.findSymbol(name)->kind == SymbolKind::Kernel;
    });
    functions.insert(kernel);
    for (const auto& unit : program.units)
        for (const ptx::Function& function : unit->module.functions)
            if (const std::string_view text =
                    std::string_view(unit->output.ptx)
                        .substr(function.text.begin, function.text.end - function.text.begin);
                functions.contains(function.name) && contains(text, "%envreg2"))
                return true;
    return false;
}

Status planShape(const Setting& table, const Plan& plan, bool isStep, Launch& launch) {
    KL_ASSIGN(launch.grid, planExtent(table, "grid", plan, isStep ? &launch.gridSlots : nullptr));
    KL_ASSIGN(launch.block, planExtent(table, "block", plan, nullptr));
    const Dim3 grid = isStep && volume(launch.grid) == 0 ? Dim3{1, 1, 1} : launch.grid;
    if (const std::string problem = launchShapeProblem(grid, launch.block); !problem.empty())
        return fail("invalid-launch-config"_id, fmt::format("This launch cannot work: {}.", problem),
                    table.find(launchShapeProblem(grid, {1, 1, 1}).empty() ? "block" : "grid")->where);
    if (const Setting* shared = table.find("shared")) {
        KL_ASSIGN(launch.sharedBytes, shared->asInteger(plan.params, 0, INT32_MAX));
    }
    return {};
}

}  // namespace

Result<const Symbol*> findKernel(const Program& program, const std::string& written,
                                 std::size_t argumentCount) {
    const auto& lowered = program.units.at(0)->output.loweredNames;
    const std::string name = lowered.contains(written) ? lowered.at(written) : std::string(trim(written));
    std::vector<const Symbol*> best;
    std::pair bestFit(1, false);
    for (const Symbol& symbol : program.symbols) {
        if (symbol.kind != SymbolKind::Kernel || symbol.isInternal)
            continue;
        const std::pair fit(nameFit(symbol, name), symbol.parameters.size() == argumentCount);
        if (fit > bestFit)
            best.clear();
        if (fit >= bestFit)
            best.push_back(&symbol);
        bestFit = std::max(fit, bestFit);
    }
    if (best.empty())
        return kernelNotFound(program, written);
    if (best.size() == 1)
        return best[0];
    std::vector<std::string> choices;
    for (const Symbol* symbol : best)
        choices.push_back(fmt::format("\"{}\" for {}", symbol->name, symbol->demangled));
    return fail("invalid-experiment"_id, fmt::format("'{}' fits {} kernels.", written, best.size()), {},
                fmt::format("Name one by its symbol: {}.", join(choices, ", or ")));
}

std::string nameFromGlobalScope(const std::string& symbol, const std::string& written) {
    const FunctionName name = parseFunctionName(symbol);
    if (name.isMangled && !contains(written, "<"))
        return name.name;
    return written.substr(written.starts_with("::") ? 2 : 0);
}

Launch blankLaunch(const Symbol& kernel) {
    Launch launch{kernel.name};
    for (const Parameter& parameter : kernel.parameters) {
        launch.offsets.push_back(parameter.offset);
        launch.parameters.resize(parameter.offset + parameter.size);
    }
    return launch;
}

Result<Launch> planLaunch(const Setting& table, const PlanInputs& inputs, const Plan& plan, bool isStep) {
    KL_ASSIGN(const Setting* name, table.require("kernel"));
    KL_CHECK(name->asText());
    const Setting* args = table.find("args");
    const std::vector<const Setting*> arguments = args ? args->asList() : std::vector<const Setting*>();
    KL_ASSIGN(const Symbol* kernel, name->locate(findKernel(inputs.program, name->text, arguments.size())));
    if (arguments.size() != kernel->parameters.size())
        return (args ? args : name)
            ->mistake(fmt::format("{}({}) takes {}, but 'args' has {}.", shortName(kernel->name),
                                  describe(kernel->parameters),
                                  counted(kernel->parameters.size(), "argument"), arguments.size()));

    Launch launch = blankLaunch(*kernel);
    launch.where = name->where;
    launch.isCooperative = usesGridBarrier(inputs.program, kernel->name);
    KL_CHECK(planShape(table, plan, isStep, launch));
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Setting& argument = *arguments[i];
        Parameter parameter = kernel->parameters[i];
        if (!parameter.isExact && parameter.scalar == Scalar::U64 && plan.findBuffer(argument.text))
            parameter.scalar = Scalar::Pointer;
        if (!parameter.scalar && argument.kind == Setting::Kind::Table && argument.items.empty())
            continue;  // All zero, which needs no layout.
        KL_ASSIGN(const ValueType type, argument.locate(resolveType(inputs.program, parameter)));
        const std::string label = parameter.name.empty()
                                      ? fmt::format("Argument {}", i + 1)
                                      : fmt::format("Argument {} ('{}')", i + 1, parameter.name);
        KL_CHECK(writeValue(argument, type, parameter.offset, label, plan,
                            {launch.parameters, launch.pointers, isStep ? &launch.stepSlots : nullptr}));
    }
    return launch;
}

}  // namespace kernellab
