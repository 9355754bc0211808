#pragma once

#include "core/experiment/compare/families.h"

class QChart;

namespace kernellab {

struct ChartOptions {
    const Comparison* baseline = nullptr;
    Families open{};  // Those that show each of their forms.
};

/// The chart that suits the comparison: counts, bars of times, or lines for a sweep. The caller owns it.
QChart* makeChart(const Comparison& comparison, const ChartOptions& options);

/// Whether the name ends in .svg or .png.
bool isChartFileName(const std::string& path);

/// As SVG or PNG.
std::string renderChart(const Comparison& comparison, const ChartOptions& options, bool asSvg);

/// Writes the chart with the verdict under it. Without a running application it starts one that needs no
/// display.
Status saveChart(const Comparison& comparison, const ChartOptions& options, const std::string& path);

}  // namespace kernellab
