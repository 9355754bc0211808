#include "core/experiment/compare/families.h"
#include "core/base/text/strings.h"

#include <algorithm>
#include <cmath>

namespace kernellab {
namespace {

/// Without times, the first that matches is the best.
bool isBetterForm(const Row& one, const Row& other) {
    const auto rank = [](const Row& row) {
        return std::tuple(!row.matches(), row.state == Row::State::NotApplicable,
                          row.summary().value_or(Summary{INFINITY}).median);
    };
    return rank(one) < rank(other);
}

}  // namespace

Families allFamilies() {
    Families families;
    for (const StrategyKind& kind : strategyKinds())
        if (!kind.family.empty())
            families.emplace(kind.family);
    return families;
}

Comparison foldedByFamily(Comparison comparison, Families open) {
    for (const Row& row : comparison.rows)
        if (row.wentWrong())
            open.emplace(kindOfStrategy(row.strategy).family);
    const bool isOfLoop = comparison.isOfLoop();
    for (Row& row : std::exchange(comparison.rows, {})) {
        const std::string family(kindOfStrategy(row.strategy).family);
        const bool folds = !family.empty() && !open.contains(family);
        row.note = folds ? std::exchange(row.strategy, family) : "";
        if (!isOfLoop && comparison.hasTimes())
            row.note =
                "µs, " + counted(row.counts.hostLaunches + row.counts.deviceLaunches.value_or(0), "grid");
        if (row.strategy == kMergedIndependent)
            row.note += " (an assumption)";
        const Row* last = comparison.rows.empty() ? nullptr : &comparison.rows.back();
        if (!folds || !last || last->strategy != family || last->params != row.params)
            comparison.rows.push_back(std::move(row));
        else if (isBetterForm(row, *last))
            comparison.rows.back() = std::move(row);
    }
    return comparison;
}

}  // namespace kernellab
