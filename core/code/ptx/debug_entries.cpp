#include "core/code/ptx/debug_entries.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

namespace kernellab::ptx {
namespace {

std::string assembleSection(std::string_view ptx, std::string_view name, std::vector<std::string>& names) {
    std::size_t at = ptx.find(".section");
    while (at != std::string_view::npos &&
           ptx.substr(at, ptx.find('{', at) - at).find(name) == std::string_view::npos)
        at = ptx.find(".section", at + 1);
    at = ptx.find('{', at);
    const std::size_t end = std::min(ptx.find('}', at), ptx.size());
    constexpr std::string_view kGaps = "{, \t\r\n";
    std::string bytes;
    for (std::size_t width = 1; (at = ptx.find_first_not_of(kGaps, at)) < end;) {
        const bool isComment = ptx.substr(at, 2) == "//";
        std::string_view word =
            ptx.substr(at, std::min(end, ptx.find_first_of(isComment ? "\n" : kGaps, at)) - at);
        at += word.size();
        if (isComment)
            continue;
        if (word.starts_with(".b")) {
            width = word == ".b64" ? 8 : word == ".b32" ? 4 : word == ".b16" ? 2 : 1;
            continue;
        }
        std::uint64_t value = 0;
        if (word.starts_with('.')) {
            word.remove_prefix(std::min(word.find('+'), word.size() - 1) + 1);
        } else if (std::isdigit(static_cast<unsigned char>(word[0])) == 0) {
            value = names.size();
            names.emplace_back(word);
        }
        std::from_chars(word.data(), word.data() + word.size(), value);
        for (std::size_t byte = 0; byte < width; ++byte)
            bytes += static_cast<char>(value >> (8 * byte));
    }
    return bytes;
}

struct Abbreviation {
    std::uint64_t tag = 0;
    bool hasChildren = false;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> forms{};  // By attribute.
};

std::map<std::uint64_t, Abbreviation> readAbbreviations(DebugReader in) {
    std::map<std::uint64_t, Abbreviation> all;
    while (const std::uint64_t code = in.variable()) {
        Abbreviation& one = all[code] = {.tag = in.variable(), .hasChildren = in.fixed(1) != 0};
        while (const std::uint64_t attribute = in.variable())
            one.forms.emplace_back(attribute, in.variable());
        in.variable();
    }
    return all;
}

std::optional<DebugEntry::Attribute> readAttribute(DebugReader& in, std::uint64_t form) {
    enum Form : std::uint8_t {
        Address = 1,
        Block2 = 3,
        Block4,
        Data2,
        Data4,
        Data8,
        String,
        Block,
        Block1,
        Data1,
        Flag,
        Signed,
        Unsigned = 15,
        Reference4 = 19,
        FlagPresent = 25
    };
    switch (form) {
    case Address:
    case Data8: return {{in.fixed(8)}};
    case Data4:
    case Reference4: return {{in.fixed(4)}};
    case Data2: return {{in.fixed(2)}};
    case Data1:
    case Flag: return {{in.fixed(1)}};
    case FlagPresent: return {{1}};
    case Signed:
    case Unsigned: return {{in.variable(form == Signed)}};
    case String: return {{0, in.text()}};
    case Block: return {{0, in.take(in.variable())}};
    case Block1: return {{0, in.take(in.fixed(1))}};
    case Block2: return {{0, in.take(in.fixed(2))}};
    case Block4: return {{0, in.take(in.fixed(4))}};
    default: return std::nullopt;
    }
}

}  // namespace

std::string DebugReader::take(std::size_t count) {
    std::string part(bytes_.substr(std::min(at_, bytes_.size()), count));
    at_ += part.size();
    return part;
}

std::uint64_t DebugReader::fixed(std::size_t bytes) {
    std::uint64_t value = 0;
    for (std::size_t byte = 0; byte < bytes && !atEnd(); ++byte)
        value |= std::uint64_t{static_cast<std::uint8_t>(bytes_[at_++])} << (8 * byte);
    return value;
}

std::uint64_t DebugReader::variable(bool isSigned) {
    std::uint64_t value = 0;
    for (std::size_t shift = 0;; shift += 7) {
        const std::uint64_t byte = fixed(1);
        value |= shift < 64 ? (byte & 127) << shift : 0;
        if (byte < 128)
            return isSigned && byte >= 64 && shift < 57 ? value | ~std::uint64_t{0} << (shift + 7) : value;
    }
}

std::string DebugReader::text() {
    std::string part = take(bytes_.find('\0', at_) - at_);
    fixed(1);
    return part;
}

DebugSections readDebugSections(std::string_view ptx) {
    constexpr std::size_t kHeaderBytes = 11, kMostNesting = 200;
    DebugSections sections;
    sections.locations = assembleSection(ptx, ".debug_loc", sections.names);
    const auto abbreviations = readAbbreviations({assembleSection(ptx, ".debug_abbrev", sections.names)});
    const std::string info = assembleSection(ptx, ".debug_info", sections.names);
    std::vector<DebugEntry*> open;
    for (DebugReader in(info, kHeaderBytes); !in.atEnd() && open.size() < kMostNesting;) {
        const std::uint64_t offset = in.position();
        const auto shape = abbreviations.find(in.variable());
        if (shape == abbreviations.end()) {
            if (open.size() <= 1)
                break;
            open.pop_back();
            continue;
        }
        DebugEntry& entry = sections.entries[offset];
        entry.tag = shape->second.tag;
        for (const auto& [attribute, form] : shape->second.forms) {
            std::optional<DebugEntry::Attribute> value = readAttribute(in, form);
            if (!value)
                return sections;
            entry.attributes[attribute] = std::move(*value);
        }
        if (!open.empty())
            open.back()->children.push_back(offset);
        if (shape->second.hasChildren)
            open.push_back(&entry);
    }
    return sections;
}

}  // namespace kernellab::ptx
