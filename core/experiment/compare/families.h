#pragma once

#include "core/experiment/compare/comparison.h"

#include <set>

namespace kernellab {

using Families = std::set<std::string>;

Families allFamilies();

/// For a chart. At each point, a family that is not open has one row: that of its fastest form, under the
/// family's name and with the form's as its note. A family stays open if one of its forms went wrong.
Comparison foldedByFamily(Comparison comparison, Families open);

}  // namespace kernellab
