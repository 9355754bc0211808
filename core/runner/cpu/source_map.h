#pragma once

#include "core/code/ptx/debug_info.h"
#include "core/code/ptx/module.h"
#include "core/runner/cpu/addresses.h"
#include "core/runner/cpu/lanes.h"

#include <deque>
#include <memory>
#include <optional>

namespace kernellab::cpu {

/// Where a warp begins a line of the user's.
struct LineMark {
    int place = 0;
    int functionLine = 0;
    int inlineDepth = 0;
    bool isEntry = false;  // The line's first instruction, and not a return to it, such as a loop's test.

    // The debugger's.
    mutable std::vector<std::size_t> breakpoints{};
    mutable std::uint64_t executions = 0, lanes = 0;
};

/// How the code of a routine that was decoded for debugging relates to its source.
struct SourceMap {
    struct Variable {
        std::string name;
        std::size_t type = 0;
        int line = 0;
        bool isGlobal = false;
        bool pointsToShared = false;  // And stands for it: see withSharedVariablesNamed().

        // Each value that it gets in a register is copied, since DWARF's ranges do not follow branches.
        std::optional<Value> copy{};
        Value isSet{};
        std::uint32_t firstSetAt = UINT32_MAX;  // An op.

        std::optional<ptx::Space> space{};
        Address address = 0;
    };

    struct Scope {
        int parent = -1;
        std::size_t begin = 0, end = 0;  // Instructions while it is decoded, and then ops.
        std::string function{};
        int callPlace = 0;
        std::vector<Variable> variables{};
    };

    /// The innermost, or -1.
    int scopeAt(std::size_t position) const {
        int scope = static_cast<int>(scopes.size()) - 1;
        while (scope > 0 && (position < scopes[scope].begin || position >= scopes[scope].end))
            --scope;
        return scope;
    }

    std::shared_ptr<const ptx::DebugInfo> info;
    std::vector<Scope> scopes;
    std::vector<Variable> globals;
    std::deque<LineMark> marks;
};

}  // namespace kernellab::cpu
