#pragma once

#include "core/compare/comparison.h"

class QChart;

namespace kernellab {

// The caller owns the chart.

/// A bar for each strategy's time, with whiskers over the middle half of its samples.
QChart* makeTimeChart(const Comparison& comparison);

/// Bars for what can be counted where nothing is timed: host launches, host waits and device launches.
QChart* makeCountChart(const Comparison& comparison);

}  // namespace kernellab
