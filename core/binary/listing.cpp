#include "core/binary/listing.h"

#include "core/base/strings.h"

namespace kernellab {

std::string_view Listing::textOf(std::string_view symbol) const {
    for (const Part& part : parts)
        if (part.symbol == symbol)
            return std::string_view(text).substr(part.range.begin, part.range.end - part.range.begin);
    return text;
}

Listing sassListing(std::string text) {
    constexpr std::string_view kHeading = "//--------------------- .text.";
    Listing listing{std::move(text), {}};
    const std::string_view all = listing.text;
    for (std::size_t at = all.find(kHeading); at != std::string_view::npos;) {
        const std::size_t next = all.find(kHeading, at + 1);
        listing.parts.push_back(
            {std::string(between(all.substr(at), kHeading, " ")), {at, std::min(next, all.size())}});
        at = next;
    }
    return listing;
}

std::string withoutDebugLines(std::string_view listing) {
    std::string kept;
    bool inSection = false;
    bool afterBlank = true;
    for (const std::string_view line : split(listing, '\n')) {
        const std::string_view text = trim(line);
        inSection |= text.starts_with(".section") && contains(text, ".debug_");
        const bool isLineInfo = text.starts_with("//## ") || text.starts_with(".file") ||
                                (text.starts_with(".loc") && !text.starts_with(".local"));
        if (!inSection && !isLineInfo && !(text.empty() && afterBlank)) {
            kept.append(line).append("\n");
            afterBlank = text.empty();
        }
        inSection &= !text.ends_with('}');
    }
    return kept;
}

}  // namespace kernellab
