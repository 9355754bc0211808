#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kernellab::ptx {

struct SourceType {
    enum class Kind : std::uint8_t {
        Opaque,
        Bool,
        Signed,
        Unsigned,
        Real,
        Bfloat16,
        Pointer,
        Reference,
        Array,
        Struct
    };
    struct Member {
        std::string name;  // Empty for a base class, and for a union or struct without a name.
        std::size_t type = 0;
        std::uint32_t offset = 0;
        std::uint32_t bits = 0, shift = 0;  // Of a bit-field.
        bool isVirtualBase = false;
    };

    Kind kind{};
    std::string name{};
    std::uint32_t size = 0;
    std::size_t target = 0;   // What it points to, has `count` of, or has the `members` of.
    std::uint64_t count = 0;  // 0 for `name[]`.
    std::vector<Member> members{};
    std::map<std::int64_t, std::string> enumerators{};
};

struct SourceVariable {
    /// The register that gets its values between two labels. Without labels, that is everywhere.
    struct Stay {
        std::string holder, begin{}, end{};
    };

    std::string name;
    std::size_t type = 0;
    int file = 0, line = 0;
    std::vector<Stay> stays{};
    std::string symbol{};  // Or else it lies in memory, `offset` after this.
    std::uint32_t offset = 0;
};

/// A function, an inlined call, or a block in braces.
struct SourceScope {
    int parent = -1;
    std::string begin{}, end{};  // Labels.
    std::string function{};      // Empty for a block.
    int line = 0;                // Where the function is declared.
    int callFile = 0, callLine = 0;
    std::vector<SourceVariable> variables{};
};

/// What `-G` says of a module's source.
struct DebugInfo {
    std::vector<SourceType> types{1};  // The first is void.
    std::map<std::string, std::vector<SourceScope>>
        scopes;  // By the label at a function's start. Parents come first.
    std::vector<SourceVariable> globals;
};

DebugInfo readDebugInfo(std::string_view ptx);

}  // namespace kernellab::ptx
