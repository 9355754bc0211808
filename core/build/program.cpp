#include "core/build/program.h"

#include <algorithm>

namespace kernellab {

const Symbol* Program::findSymbol(std::string_view name) const {
    const auto found = std::ranges::find(symbols, name, &Symbol::name);
    return found == symbols.end() ? nullptr : &*found;
}

Listing Program::ptxListing() const {
    Listing listing;
    for (const auto& unit : units) {
        if (units.size() > 1)
            listing.text += "// ---- " + unit->source.name + "\n";
        const std::size_t start = listing.text.size();
        listing.text += unit->output.ptx;
        for (const ptx::Function& function : unit->module.functions)
            if (function.hasBody)
                listing.parts.push_back(
                    {function.name, {start + function.text.begin, start + function.text.end}});
    }
    return listing;
}

}  // namespace kernellab
