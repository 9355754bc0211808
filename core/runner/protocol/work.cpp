#include "core/runner/protocol/work.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {

std::string describe(const Dim3& extent) {
    return fmt::format("({}, {}, {})", extent[0], extent[1], extent[2]);
}

Expression StepSlot::parsed() const {
    Params kinds;
    for (const FirstElement& element : elements)
        kinds[element.name].isReal = isReal(element.scalar);
    return Expression::parse(expression, params, "step", kinds).value();
}

std::vector<FirstElement> Launch::elementsRead() const {
    std::vector<FirstElement> all;
    for (const auto* slots : {&gridSlots, &stepSlots})
        for (const StepSlot& slot : *slots)
            for (const FirstElement& element : slot.elements)
                if (std::ranges::count(all, element.name, &FirstElement::name) == 0)
                    all.push_back(element);
    return all;
}

std::string launchShapeProblem(const Dim3& grid, const Dim3& block) {
    if (std::ranges::min(grid) == 0)
        return fmt::format("the grid {} is empty", describe(grid));
    if (std::ranges::min(block) == 0)
        return fmt::format("the block {} is empty", describe(block));
    if (std::ranges::max(block) > 1024 || volume(block) > 1024)
        return fmt::format("the block {} has more than 1,024 threads", describe(block));
    if (block[2] > 64)
        return fmt::format("the block {} is deeper than 64 in z", describe(block));
    if (grid[0] > INT32_MAX || grid[1] > 65535 || grid[2] > 65535)
        return fmt::format("the grid {} exceeds (2147483647, 65535, 65535)", describe(grid));
    return {};
}

}  // namespace kernellab
