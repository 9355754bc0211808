#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kernellab::ptx {

/// The bytes of a `.section`. Where the text names a label or a symbol, they hold its index in `names`.
class DebugReader {
public:
    DebugReader(std::string_view bytes, std::size_t at = 0) : bytes_(bytes), at_(at) {}

    bool atEnd() const { return at_ >= bytes_.size(); }
    std::size_t position() const { return at_; }

    // Past the end, these give zeros.
    std::uint64_t fixed(std::size_t bytes);
    std::uint64_t variable(bool isSigned = false);
    std::string take(std::size_t count);
    std::string text();

private:
    std::string_view bytes_;
    std::size_t at_;
};

/// An entry of DWARF's tree.
struct DebugEntry {
    struct Attribute {
        std::uint64_t number = 0;
        std::string bytes{};  // Of a string or a block.
    };

    std::uint64_t tag = 0;
    std::map<std::uint64_t, Attribute> attributes;
    std::vector<std::uint64_t> children;
};

struct DebugSections {
    std::map<std::uint64_t, DebugEntry> entries;  // By offset.
    std::string locations;
    std::vector<std::string> names{1};
};

/// Reads the DWARF 2 that `-G` appends to PTX. Of anything else it gives as much as it understands.
DebugSections readDebugSections(std::string_view ptx);

}  // namespace kernellab::ptx
