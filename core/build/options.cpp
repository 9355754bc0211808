#include "core/build/options.h"

#include "core/base/strings.h"

namespace kernellab {

std::optional<std::string> parseStandard(std::string_view text) {
    const std::string lower = toLower(trim(text));
    for (const std::string year : {"11", "14", "17", "20"})
        if (lower == year || lower == "c++" + year || lower == "gnu++" + year)
            return "c++" + year;
    return std::nullopt;
}

bool isMacroDefinition(std::string_view text) {
    return isIdentifier(text.substr(0, text.find_first_of("=("))) && !contains(text, "\n");
}

}  // namespace kernellab
