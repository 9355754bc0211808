#include "core/compiler/program/link_log.h"

#include "core/base/causes/causes.h"
#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/code/cpp/tokens.h"
#include "core/compiler/program/compiler.h"

#include <fmt/core.h>

namespace kernellab {
namespace {

Location firstUse(const Program& program, const std::string& symbol) {
    for (const auto& unit : program.units) {
        for (const ptx::Function& function : unit->module.functions) {
            for (const ptx::Instruction& instruction : function.instructions) {
                bool uses = false;
                ptx::forEachName(instruction, [&](const std::string& name) { uses |= name == symbol; });
                if (uses)
                    return ptx::userLocation(unit->module, instruction.place, unit->userFiles);
            }
        }
    }
    return {};
}

/// PTX has no lines for variables, so this is the first line that names it beside a memory space.
Location placeOfVariable(const Unit& unit, const std::string& symbol) {
    const std::string demangled = demangle(symbol);
    const std::string name = demangled.substr(demangled.rfind(':') + 1);
    std::vector<const SourceFile*> files{&unit.source};
    for (const Header& header : unit.headers)
        files.push_back(&header.file);
    for (const SourceFile* file : files) {
        bool isInSpace = false;
        for (const Token& token : codeTokens(file->text)) {
            if (isInSpace && token.is(name))
                return {file->name, token.line};
            isInSpace = token.is("__device__") || token.is("__constant__") || token.is("__managed__") ||
                        (isInSpace && !token.is(";") && !token.is("{"));
        }
    }
    return {unit.source.name};
}

/// Where each unit that knows the symbol declares or defines it.
std::vector<Related> declarationsOf(const Program& program, const std::string& symbol) {
    std::vector<Related> places;
    for (const auto& unit : program.units) {
        if (const ptx::Function* function = unit->module.find(symbol)) {
            const Declaration* declared =
                findDeclaration(unit->part.declarations, symbol, function->parameters.size());
            places.push_back({declared ? declared->where : Location{unit->source.name},
                              fmt::format("{} here, with {}", function->hasBody ? "defined" : "declared",
                                          counted(function->parameters.size(), "parameter"))});
        }
        for (const ptx::Variable& variable : unit->module.variables)
            if (variable.name == symbol)
                places.push_back({placeOfVariable(*unit, symbol),
                                  "in " + unit->source.name + " it has " + describeBytes(variable.bytes())});
    }
    return places;
}

Finding missingRuntime(const Program& program, const std::string& symbol) {
    if (program.options.devrt)
        return error(
            "missing-cudadevrt"_id,
            fmt::format("This toolkit's cudadevrt has no '{}' for {}.", symbol, program.options.arch.name()),
            firstUse(program, symbol), "Do without that function, or choose another arch.");
    Finding finding =
        error("missing-cudadevrt"_id,
              fmt::format("'{}' is undefined: it is part of cudadevrt, which was not linked.", symbol),
              firstUse(program, symbol));
    finding.remedy = Remedy{Remedy::Kind::EnableDevrt, "Link cudadevrt"};
    return finding;
}

Finding explainLinkMessage(std::string_view message, const Program& program) {
    const std::string symbol(between(message, " '", "'"));
    Finding finding = error(causeOfMessage(message), std::string(message));
    if (finding.id == "missing-cudadevrt"_id)
        return missingRuntime(program, symbol);
    finding.related = declarationsOf(program, symbol);
    if (finding.id == "undefined-device-symbol"_id) {
        finding.message =
            fmt::format("'{}' is used, but no file of the program defines it.", demangle(symbol));
        finding.where = firstUse(program, symbol);
        return finding;
    }
    // The linker's own text names the later file as both places.
    if (finding.id == "duplicate-device-symbol"_id)
        finding.message = fmt::format("'{}' is defined in more than one file.", demangle(symbol));
    else if (finding.id == "prototype-mismatch"_id)
        finding.message =
            fmt::format("The files disagree on the signature or size of '{}'.", demangle(symbol));
    else if (contains(message, "cudadevrt"))
        finding = error(
            "missing-cudadevrt"_id,
            fmt::format("This machine's cudadevrt has no code for {}.", program.options.arch.name()), {},
            "With this toolkit, no kernel can launch another on such a GPU. The CPU simulator runs it: "
            "--device cpu, with the default arch.");
    if (!finding.related.empty())
        finding.where = finding.related.back().where;
    return finding;
}

}  // namespace

Findings findClashesBetweenUnits(const Program& program) {
    using Shape = std::vector<std::uint64_t>;
    std::map<std::string, Shape> shapes;
    std::map<std::string, const Unit*> definers;
    Findings findings;
    const auto meet = [&](const Unit& unit, const std::string& name, bool defines, const Shape& shape) {
        if (defines && definers.try_emplace(name, &unit).first->second != &unit)
            findings.push_back(explainLinkMessage(fmt::format("Multiple definition of '{}'", name), program));
        else if (shapes.try_emplace(name, shape).first->second != shape)
            findings.push_back(
                explainLinkMessage(fmt::format("Prototype doesn't match for '{}'", name), program));
    };
    for (const auto& unit : program.units) {
        for (const ptx::Function& function : unit->module.functions) {
            Shape shape{function.results.size(), function.isKernel ? 1U : 0U};
            for (const auto* list : {&function.results, &function.parameters})
                for (const ptx::Variable& value : *list)
                    shape.push_back(value.bytes());
            if (function.linkage != ptx::Linkage::Internal)
                meet(*unit, function.name, function.hasBody && function.linkage == ptx::Linkage::Visible,
                     shape);
        }
        // `extern int a[]` has no size to compare.
        for (const ptx::Variable& variable : unit->module.variables)
            if (variable.linkage != ptx::Linkage::Internal && variable.bytes() > 0)
                meet(*unit, variable.name, variable.linkage == ptx::Linkage::Visible, {variable.bytes()});
    }
    return findings;
}

Findings readLinkLog(std::string_view log, const Program& program) {
    Findings findings;
    for (const std::string_view line : split(log, '\n')) {
        const std::size_t colon = line.find(": ");
        const std::string_view label = line.substr(0, colon);
        if (colon == std::string_view::npos || !(contains(label, "error") || contains(label, "fatal")))
            continue;
        Finding finding = explainLinkMessage(trim(line.substr(colon + 1)), program);
        // ptxas names its input and the line, which for PTX that the user wrote are the user's own.
        for (const auto& unit : program.units)
            if (const auto number = parseInteger(between(label, ", line ", ";"));
                number && isPtxSource(unit->source) &&
                (program.units.size() == 1 || contains(label, unit->source.name)))
                finding.where = {unit->source.name, static_cast<int>(*number)};
        // One launch leaves several of the runtime's functions undefined.
        const bool onlySumsUp =
            !findings.empty() && finding.id == "compiler"_id &&
            (contains(line, "aborted due to") || contains(line, "NVJITLINK") || contains(line, "ERROR "));
        if (!onlySumsUp && (finding.id != "missing-cudadevrt"_id || !hasFinding(findings, finding.id)))
            findings.push_back(std::move(finding));
    }
    if (findings.empty())
        findings.push_back(explainLinkMessage(fmt::format("The link failed. {}", trim(log)), program));
    return findings;
}

}  // namespace kernellab
