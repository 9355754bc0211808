#include "ui/window/report_pictures.h"

#include "ui/panes/results/chart_file.h"
#include "ui/panes/results/timeline_painter.h"

namespace kernellab {

void addPictures(ReportParts& parts) {
    if (parts.run && parts.run->trace)
        parts.timelineSvg = renderTimeline(parts.run->trace, true);
    if (parts.comparison && parts.comparison->comparison)
        parts.chartSvg = renderChart(*parts.comparison->comparison, {}, true);
}

}  // namespace kernellab
