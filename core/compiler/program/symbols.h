#pragma once

#include "core/base/data/value_type.h"
#include "core/code/binary/cubin.h"
#include "core/code/cpp/declarations.h"

namespace kernellab {

struct Program;

struct Parameter {
    std::string name;  // Empty if the source does not tell.
    std::string type;  // As C++ spells it; empty if only the PTX's type is known.
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
    std::optional<Scalar> scalar{};  // Nothing for a struct or a vector.
    bool isExact = false;  // The scalar is the C++ type, not a guess at sign or pointer from the PTX.
};

enum class SymbolState {
    Absent,  // Not there yet, dropped by the linker, or there was no link.
    Defined,
    Undefined,
    Resolved,      // By another file, or by cudadevrt.
    LeftToDriver,  // Such as vprintf, which is filled in when the module loads.
};

std::string_view nameOf(SymbolState state);

struct Symbol {
    std::string name;
    std::string demangled;
    SymbolKind kind{};  // In the last stage that succeeded.
    SymbolState beforeLink{};
    SymbolState afterLink{};
    std::optional<std::uint64_t> size{};
    Resources resources{};
    std::vector<Parameter> parameters{};
    std::vector<std::string> launches{};
    bool isInternal = false;  // cudadevrt's own, or the compiler's: the user's code does not name it.
    int elfIndex = 0;         // In the linked cubin, or 0.
    Location where{};

    /// Of the toolkit, cub or Thrust.
    bool isOfLibrary() const;
    bool hostCanLaunch() const { return kind == SymbolKind::Kernel && afterLink == SymbolState::Defined; }
};

/// "float* a, int n"
std::string describe(const std::vector<Parameter>& parameters);

/// Joins what the sources, the PTX, the unlinked cubins and the linked one say of each name.
std::vector<Symbol> collectSymbols(const Program& program, ByteView linkedCubin);

/// The declaration in `declarations` that best fits a symbol, definitions first.
const Declaration* findDeclaration(const std::vector<Declaration>& declarations, const std::string& symbol,
                                   std::size_t parameterCount);

}  // namespace kernellab
