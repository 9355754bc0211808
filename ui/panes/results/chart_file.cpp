#include "ui/panes/results/chart_file.h"

#include "core/base/text/strings.h"
#include "ui/kit/colors.h"
#include "ui/kit/picture_file.h"
#include "ui/kit/plain_text.h"
#include "ui/panes/results/bar_chart.h"
#include "ui/panes/results/line_chart.h"

#include <QApplication>
#include <QChart>
#include <QCoreApplication>
#include <QGraphicsLayout>
#include <QGraphicsScene>
#include <QPainter>

namespace kernellab {
namespace {

constexpr QSize kPageSize(900, 520);
constexpr int kVerdictHeight = 56;

void paintPage(QPainter& painter, const Comparison& comparison, const ChartOptions& options) {
    const QRectF area(0, 0, kPageSize.width(), kPageSize.height() - kVerdictHeight);
    QGraphicsScene scene;
    QChart* chart = makeChart(comparison, options);
    scene.addItem(chart);
    chart->setGeometry(area);
    chart->layout()->activate();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);

    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillRect(QRect({}, kPageSize), colors().paper);
    scene.render(&painter, area, area);
    painter.setPen(colors().text);
    painter.setFont(QApplication::font());
    painter.drawText(QRectF(12, area.bottom(), area.width() - 24, kVerdictHeight),
                     Qt::AlignCenter | Qt::TextWordWrap, qt(verdict(comparison)));
}

}  // namespace

QChart* makeChart(const Comparison& comparison, const ChartOptions& options) {
    Comparison shown = foldedByFamily(comparison, options.open);
    // Of a sweep without times, the counts at its last point.
    if (!shown.hasTimes()) {
        std::erase_if(shown.rows,
                      [&comparison](const Row& row) { return row.params != comparison.rows.back().params; });
        shown.swept.clear();
        return makeCountChart(shown);
    }
    std::optional<Comparison> baseline;
    if (options.baseline)
        baseline = foldedByFamily(*options.baseline, options.open);
    return (shown.swept.empty() ? makeTimeChart : makeLineChart)(shown, baseline ? &*baseline : nullptr);
}

bool isChartFileName(const std::string& path) {
    return toLower(path).ends_with(".svg") || toLower(path).ends_with(".png");
}

std::string renderChart(const Comparison& comparison, const ChartOptions& options, bool asSvg) {
    return renderPicture(asSvg, kPageSize, "A comparison of ways to loop a kernel",
                         [&](QPainter& painter) { paintPage(painter, comparison, options); });
}

Status saveChart(const Comparison& comparison, const ChartOptions& options, const std::string& path) {
    return writeFileAtomically(path, renderChart(comparison, options, isSvgName(path)));
}

}  // namespace kernellab
