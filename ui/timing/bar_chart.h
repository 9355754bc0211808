#pragma once

#include "core/compare/comparison.h"

class QChart;

namespace kernellab {

/// A bar for each strategy, with whiskers over the middle half of its samples. The caller owns the chart.
QChart* makeBarChart(const Comparison& comparison);

}  // namespace kernellab
