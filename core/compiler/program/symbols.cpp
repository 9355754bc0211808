#include "core/compiler/program/symbols.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/compiler/program/program.h"

#include <algorithm>

namespace kernellab {
namespace {

/// "float const*" as "const float*".
std::string withConstFirst(const std::string& type) {
    const std::size_t at = type.find(" const");
    if (at == std::string::npos || type.find_first_of("*<(") < at)
        return type;
    return "const " + type.substr(0, at) + type.substr(at + 6);
}

std::optional<Scalar> scalarOfPtxType(const ptx::Variable& variable) {
    if (variable.isArray)
        return std::nullopt;
    switch (variable.bytes()) {
    case 1: return Scalar::U8;
    case 2: return Scalar::U16;
    case 4: return variable.type == "f32" ? Scalar::F32 : Scalar::U32;
    case 8: return variable.type == "f64" ? Scalar::F64 : Scalar::U64;
    default: return std::nullopt;
    }
}

std::vector<Parameter> parametersOf(const ptx::Function& function, const Declaration* declared) {
    const std::vector<std::string> mangledTypes = parseFunctionName(function.name).parameterTypes;
    const std::vector<std::uint32_t> offsets = ptx::parameterOffsets(function);
    const std::size_t count = function.parameters.size();
    std::vector<Parameter> parameters(count);
    for (std::size_t i = 0; i < count; ++i) {
        Parameter& parameter = parameters[i];
        if (declared && declared->parameters.size() == count) {
            parameter.name = declared->parameters[i].name;
            parameter.type = declared->isTemplate ? "" : declared->parameters[i].type;
        }
        if (mangledTypes.size() == count)
            parameter.type = withConstFirst(mangledTypes[i]);
        parameter.offset = offsets[i];
        parameter.size = static_cast<std::uint32_t>(function.parameters[i].bytes());
        parameter.scalar = scalarOfPtxType(function.parameters[i]);
        const auto builtIn = builtInType(parameter.type);
        if (parameter.scalar == Scalar::U64 && parameter.type.find_first_of("*&") != std::string::npos) {
            parameter.scalar = Scalar::Pointer;
            parameter.isExact = true;
        } else if (builtIn && builtIn->isScalar() && builtIn->size == parameter.size) {
            parameter.scalar = builtIn->fields[0].scalar;
            parameter.isExact = true;
        }
    }
    return parameters;
}

class SymbolTable {
public:
    void addUnit(const Unit& unit) {
        for (const ptx::Function& function : unit.module.functions) {
            Symbol& symbol = mention(function.name, function.linkage != ptx::Linkage::External,
                                     function.isKernel ? SymbolKind::Kernel : SymbolKind::Function);
            const Declaration* declared =
                findDeclaration(unit.part.declarations, function.name, function.parameters.size());
            if (function.hasBody || symbol.parameters.empty()) {
                symbol.parameters = parametersOf(function, declared);
                symbol.where = declared ? declared->where : Location();
            }
        }
        for (const ptx::Variable& variable : unit.module.variables) {
            // `extern __shared__` is sized by the launch, not defined by another file.
            const bool defined =
                variable.linkage != ptx::Linkage::External || variable.space == ptx::Space::Shared;
            if (Symbol& symbol = mention(variable.name, defined, SymbolKind::Variable); defined)
                symbol.size = variable.bytes();
        }
        if (const auto cubin = readCubin(unit.output.cubin))
            for (const CubinSymbol& entry : cubin->symbols)
                if (indices_.contains(entry.name))
                    measure(at(entry.name), entry);
    }

    void addLinked(const Cubin& cubin, bool isMachineCodeShown) {
        for (const CubinSymbol& entry : cubin.symbols) {
            const std::string original = entry.name.substr(0, entry.name.find('$'));
            const bool isClone = entry.kind == SymbolKind::Function && indices_.contains(original);
            Symbol& symbol = at(isClone ? original : entry.name);
            symbol.kind = entry.kind;
            symbol.afterLink = entry.kind == SymbolKind::Undefined           ? SymbolState::LeftToDriver
                               : symbol.beforeLink == SymbolState::Undefined ? SymbolState::Resolved
                                                                             : SymbolState::Defined;
            if (isMachineCodeShown) {
                measure(symbol, entry);
                symbol.elfIndex = entry.index;
            }
        }
    }

    std::vector<Symbol> finish(const Program& program) && {
        for (Symbol& symbol : symbols_) {
            symbol.isInternal = symbol.beforeLink == SymbolState::Absent || isCompilersOwn(symbol.name);
            if (symbol.kind != SymbolKind::Variable)
                symbol.launches = program.references.kernelsLaunchedBy(symbol.name);
            if (program.link.state == StageReport::State::Failed && symbol.kind == SymbolKind::Undefined)
                symbol.afterLink =
                    isFilledByDriver(symbol.name) ? SymbolState::LeftToDriver : SymbolState::Undefined;
        }
        std::ranges::stable_sort(symbols_, {}, [](const Symbol& symbol) {
            return std::tuple(symbol.isInternal, symbol.beforeLink == SymbolState::Undefined, symbol.kind);
        });
        return std::move(symbols_);
    }

private:
    Symbol& at(const std::string& name) {
        const auto [entry, added] = indices_.try_emplace(name, symbols_.size());
        if (added)
            symbols_.push_back({name, demangle(name), SymbolKind::Undefined});
        return symbols_[entry->second];
    }

    Symbol& mention(const std::string& name, bool defined, SymbolKind kind) {
        Symbol& symbol = at(name);
        if (defined)
            symbol.kind = kind;
        if (symbol.beforeLink != SymbolState::Undefined)
            symbol.beforeLink =
                defined || symbol.kind == SymbolKind::Kernel ? SymbolState::Defined : SymbolState::Undefined;
        else if (defined && kind == SymbolKind::Kernel)
            symbol.beforeLink = SymbolState::Defined;
        return symbol;
    }

    static void measure(Symbol& symbol, const CubinSymbol& entry) {
        if (entry.kind != SymbolKind::Undefined) {
            symbol.size = entry.size;
            symbol.resources = entry.resources;
        }
    }

    std::vector<Symbol> symbols_;
    std::map<std::string, std::size_t> indices_;
};

}  // namespace

std::string_view nameOf(SymbolState state) {
    constexpr std::string_view kNames[] = {"absent", "defined", "undefined", "resolved", "left to driver"};
    return kNames[static_cast<int>(state)];
}

bool Symbol::isOfLibrary() const {
    const std::string written = shortName(name);
    return isInternal || written.starts_with("cub::") || written.starts_with("thrust::") ||
           written.starts_with("cuda::");
}

std::string describe(const std::vector<Parameter>& parameters) {
    std::vector<std::string> parts;
    for (const Parameter& parameter : parameters)
        parts.push_back((parameter.type.empty() ? describeBytes(parameter.size) : parameter.type) +
                        (parameter.name.empty() ? "" : " " + parameter.name));
    return join(parts, ", ");
}

const Declaration* findDeclaration(const std::vector<Declaration>& declarations, const std::string& symbol,
                                   std::size_t parameterCount) {
    const std::string name = parseFunctionName(symbol).bareName();
    const auto fit = [parameterCount](const Declaration& declaration) {
        return std::pair(declaration.parameters.size() == parameterCount, declaration.isDefinition);
    };
    const Declaration* best = nullptr;
    for (const Declaration& declaration : declarations)
        if (declaration.name == name && (!best || fit(declaration) > fit(*best)))
            best = &declaration;
    return best;
}

std::vector<Symbol> collectSymbols(const Program& program, ByteView linkedCubin) {
    SymbolTable table;
    for (const auto& unit : program.units)
        table.addUnit(*unit);
    if (const auto cubin = readCubin(linkedCubin))
        table.addLinked(*cubin, !program.options.arch.isVirtual);
    return std::move(table).finish(program);
}

}  // namespace kernellab
