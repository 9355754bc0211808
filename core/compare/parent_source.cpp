#include "core/compare/parent_source.h"

#include "core/base/demangle.h"
#include "core/base/embedded.h"
#include "core/base/strings.h"
#include "core/data/expression.h"
#include "core/plan/launches.h"
#include "core/source/tokens.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

// The parameters of every generated parent, in order.
enum ParentParameter { Even, Odd, Grid, Block, Shared, Steps, Error };

std::string strategyTemplate(std::string_view name) {
    return std::string(embeddedText(fmt::format("resources/strategies/{}.cu", name)));
}

/// A type from the declaration's own text may not be visible at the end of the file.
bool isNameable(const Symbol& kernel, const Parameter& parameter) {
    return !parameter.type.empty() && parameter.type.find_first_of("({") == std::string::npos &&
           (parseFunctionName(kernel.name).isMangled || builtInType(replaceAll(parameter.type, "*", " ")));
}

/// Sets the arguments, or fields of them, that depend on the step's index.
std::string stepAssignments(const Loop& loop, const Symbol& kernel, const std::vector<std::string>& names) {
    std::string code;
    for (const StepSlot& slot : loop.even.stepSlots) {
        const std::string value =
            Expression::parse(slot.expression, slot.params, "step")->source("(long long)step");
        const auto owner = std::ranges::find_if(
            kernel.parameters, [&slot](const Parameter& p) { return slot.offset < p.offset + p.size; });
        const std::string& name = names[owner - kernel.parameters.begin()];
        code += owner->scalar
                    ? fmt::format("  a.{0} = (decltype(a.{0})){1};\n", name, value)
                    : fmt::format("  *({}*)((char*)&a.{} + {}) = {};\n", scalarType(slot.scalar).name, name,
                                  slot.offset - owner->offset, value);
    }
    return code;
}

std::string preludeFor(const Symbol& kernel, const Loop& loop) {
    std::string members;
    std::vector<std::string> names;
    std::vector<std::string> arguments;
    bool deduces = false;
    for (const Parameter& parameter : kernel.parameters) {
        std::string type = parameter.type;
        if (!isNameable(kernel, parameter)) {
            type = fmt::format("LabParameter<{}, decltype(&::{})>::Type", names.size(), loop.kernelName);
            deduces = true;
        } else if (type.starts_with("const ") && !contains(type, "*")) {
            type.erase(0, 6);
        }
        names.push_back(parameter.name.empty() ? fmt::format("argument{}", names.size() + 1)
                                               : parameter.name);
        arguments.push_back("a." + names.back());
        members += fmt::format("  {} {};\n", type, names.back());
    }
    std::string code = (deduces ? strategyTemplate("deduce") + "\n" : "") + strategyTemplate("prelude");
    code = replaceAll(code, "@MEMBERS@\n", members);
    code = replaceAll(code, "@STEP_ARGUMENTS@\n", stepAssignments(loop, kernel, names));
    code = replaceAll(code, "@ARGUMENTS@", join(arguments, ", "));
    return replaceAll(code, "@KERNEL@", loop.kernelName);
}

/// A user's `#define steps 100` must not reach into the generated code.
std::string undefineClashes(const Program& program, const std::string& kernelName) {
    std::set<std::string> macros;
    const auto collect = [&macros](const SourceFile& file) {
        for (const Token& token : tokenize(file.text))
            if (const auto words = token.kind == Token::Kind::Directive ? tokenize(token.text.substr(1))
                                                                        : std::vector<Token>();
                words.size() > 1 && words[0].is("define"))
                macros.emplace(words[1].text);
    };
    for (const auto& unit : program.units) {
        collect(unit->source);
        for (const Header& header : unit->headers)
            collect(header.file);
    }
    for (const std::string& define : program.options.defines)
        macros.insert(define.substr(0, define.find('=')));
    std::string code;
    for (const char* word :
         {"a", "even", "odd", "grid", "block", "shared", "step", "steps", "first", "last", "error", "status"})
        if (macros.contains(word) && !contains(between(kernelName + ";", "<", ";"), word))
            code += fmt::format("#undef {}\n", word);
    return code;
}

}  // namespace

std::string ParentSources::all() const {
    std::string code = prelude;
    for (const GeneratedParent& parent : parents)
        code += "\n" + parent.source;
    return code;
}

ParentSources generateParents(const Program& program, const Loop& loop) {
    ParentSources sources{undefineClashes(program, loop.kernelName) +
                              preludeFor(*program.findSymbol(loop.even.kernel), loop),
                          {}};
    for (const char* strategy : {"device-loop", "device-tail-chain", "device-chunked"})
        sources.parents.push_back(
            {strategy, "lab_" + replaceAll(strategy, "-", "_"), strategyTemplate(strategy)});
    return sources;
}

Launch parentLaunch(const Symbol& kernel, const Loop& loop, int errorBuffer) {
    Launch launch = blankLaunch(kernel);
    launch.where = loop.even.where;
    const auto at = [&launch](ParentParameter parameter) {
        return &launch.parameters[launch.offsets[parameter]];
    };
    // A struct of the step's parameters is laid out just as the parameters are.
    for (const auto& [parameter, step] : {std::pair(Even, &loop.even), std::pair(Odd, &loop.odd)}) {
        std::ranges::copy(step->parameters, at(parameter));
        for (const PointerSlot& slot : step->pointers)
            launch.pointers.push_back({launch.offsets[parameter] + slot.offset, slot.buffer});
    }
    storeAs(at(Grid), loop.even.grid);
    storeAs(at(Block), loop.even.block);
    storeAs(at(Shared), loop.even.sharedBytes);
    storeAs(at(Steps), static_cast<int>(loop.steps));
    launch.pointers.push_back({launch.offsets[Error], errorBuffer});
    return launch;
}

}  // namespace kernellab
