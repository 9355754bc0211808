#include "core/analysis/listing/listing.h"

#include "core/analysis/listing/sass_listing.h"
#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <unordered_map>

namespace kernellab {

namespace {

/// Tells the lines that hold only debug information, or that repeat a blank.
class DebugLines {
public:
    bool drops(std::string_view text) {
        inSection_ |= text.starts_with(".section") && contains(text, ".debug_");
        const bool isLineInfo = text.starts_with("//## ") || text.starts_with(".file") ||
                                (text.starts_with(".loc") && !text.starts_with(".local"));
        const bool isDropped = inSection_ || isLineInfo;
        inSection_ &= !text.ends_with('}');
        return isDropped;
    }

private:
    bool inSection_ = false;
};

/// Tells the lines that declare, and say nothing of what the code does.
class DirectiveLines {
public:
    bool drops(std::string_view line) {
        const std::string_view text = trim(line);
        inPrototype_ |= text.starts_with(".extern .func");
        if (inPrototype_) {
            inPrototype_ = !text.ends_with(';');
            return true;
        }
        const bool isIndented = !line.empty() && isSpace(line[0]);
        if (text.starts_with("//") || text.starts_with("{ //") || text.starts_with("} //") ||
            text.starts_with(".text."))
            return !text.starts_with("// ----");
        const bool isData = text.starts_with(".shared") || text.starts_with(".local") ||
                            (text.starts_with(".param") && !text.ends_with(';'));
        if (text.starts_with('.') && !text.ends_with(':'))
            return isIndented ? !isData : text.starts_with(".version") || text.starts_with(".address_size");
        return false;
    }

private:
    bool inPrototype_ = false;
};

bool inSymbol(char c) {
    return isWordCharacter(c) || c == '$';
}

class Demangler {
public:
    std::string operator()(std::string_view line) {
        std::string text;
        for (std::size_t at = 0; (at = line.find("_Z")) != std::string_view::npos;) {
            const auto end = static_cast<std::size_t>(
                std::find_if_not(line.begin() + at, line.end(), isWordCharacter) - line.begin());
            const std::string_view word = line.substr(at, end - at);
            const std::size_t length = std::min(word.rfind("_param_"), word.size());
            auto [name, isNew] = names_.try_emplace(std::string(word.substr(0, length)));
            if (isNew)
                name->second = shortName(name->first);
            text.append(line.substr(0, at))
                .append(at > 0 && inSymbol(line[at - 1]) ? name->first : name->second);
            line.remove_prefix(at + length);
        }
        return text.append(line);
    }

private:
    std::unordered_map<std::string, std::string> names_;
};

/// A call of PTX names its function on its first or second line.
std::string_view launchLabel(std::string_view line, std::string_view next) {
    if (!contains(line, "call") && !contains(line, "CALL"))
        return {};
    const auto names = [&](std::string_view name) {
        return contains(line, name) || (trim(line).ends_with(',') && contains(next, name)) ||
               (trim(line).ends_with("uni") && contains(next, name));
    };
    return names("GetParameterBuffer") ? "\t// <<< >>> 1 of 2: the kernel, grid and block go in, "
                                         "and a buffer for the arguments comes back"
           : names("LaunchDevice")
               ? "\t// <<< >>> 2 of 2: the arguments are in the buffer, and the child is queued in its stream"
               : "";
}

}  // namespace

std::string_view Listing::textOf(std::string_view symbol) const {
    for (const Part& part : parts)
        if (part.symbol == symbol)
            return std::string_view(text).substr(part.range.begin, part.range.end - part.range.begin);
    return text;
}

std::span<const Location> Listing::placesOf(const Line& line) const {
    return line.place < 0 ? std::span<const Location>() : places[line.place];
}

Listing filtered(const Listing& listing, const ListingFilter& filter) {
    const std::string_view chosen = listing.textOf(filter.symbol);
    const auto first = static_cast<std::size_t>(std::count(listing.text.data(), chosen.data(), '\n'));
    const std::vector<std::string_view> lines = split(chosen, '\n');
    Listing shown{.places = listing.places};
    DebugLines debug;
    DirectiveLines directives;
    Demangler demangled;
    bool afterBlank = true;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::string_view text = trim(lines[i]);
        if (debug.drops(text)
                ? !filter.lineInfo
                : (!filter.directives && directives.drops(lines[i])) || (text.empty() && afterBlank))
            continue;
        afterBlank = text.empty();
        const Listing::Line origin =
            first + i < listing.lines.size() ? listing.lines[first + i] : Listing::Line();
        if (const std::string_view label = launchLabel(text, i + 1 < lines.size() ? lines[i + 1] : "");
            !label.empty()) {
            shown.text.append(label).append("\n");
            shown.lines.push_back({origin.place, origin.ptxLine});
        }
        // nvdisasm's wide columns would push the operands out of a narrow pane.
        const std::string_view instruction = sassInstruction(text);
        const std::string line =
            instruction.empty() ? std::string(lines[i])
                                : fmt::format("  {} {}", text.substr(0, text.find("*/") + 2), instruction);
        shown.text.append(filter.demangles ? demangled(line) : line).append("\n");
        shown.lines.push_back(origin);
    }
    return shown;
}

std::string withoutDebugLines(std::string_view listing) {
    std::string kept;
    DebugLines debug;
    for (const std::string_view line : split(listing, '\n'))
        if (!debug.drops(trim(line)) && !(trim(line).empty() && (kept.empty() || kept.ends_with("\n\n"))))
            kept.append(line).append("\n");
    return kept;
}

std::optional<int> findTarget(std::string_view listing, int line) {
    static const RE2 definition(
        R"(^\s*(?:(\S.*):|(?:\.\w+ )*\.(?:entry|func) +(?:\(.*?\) )?(.+?)\(\)?)\s*$)");
    const std::vector<std::string_view> lines = split(listing, '\n');
    if (line < 0 || line >= std::ssize(lines))
        return std::nullopt;
    const std::string_view from = lines[line];
    std::optional<int> best;
    for (int at = 0; at < std::ssize(lines); ++at) {
        std::string label;
        std::string function;
        if (at == line || lines[at].empty() || !contains(":()", lines[at].substr(lines[at].size() - 1)) ||
            !RE2::FullMatch(std::string(lines[at]), definition, &label, &function))
            continue;
        const std::size_t found = from.find(label += function);
        const std::size_t end = found + label.size();
        const bool isNamed = found != std::string_view::npos && (found == 0 || !inSymbol(from[found - 1])) &&
                             (end == from.size() || !inSymbol(from[end]));
        if (isNamed && (!best || std::abs(at - line) < std::abs(*best - line)))
            best = at;
    }
    return best;
}

}  // namespace kernellab
