#pragma once

#include "core/experiment/compare/comparison.h"

class QChart;
class QPointF;

namespace kernellab {

// These take a comparison from foldedByFamily(). The caller owns the chart.

/// A bar for each strategy's time, with whiskers over the middle half of its samples.
/// Its pale part is the time outside the kernels. A diamond marks the baseline's time.
QChart* makeTimeChart(const Comparison& comparison, const Comparison* baseline);

/// Bars for what can be counted where nothing is timed: host launches, host waits and device launches.
QChart* makeCountChart(const Comparison& comparison);

/// The family of the bar or name at that height of a chart. Empty if there is none.
std::string familyAt(QChart& chart, const QPointF& position);

}  // namespace kernellab
