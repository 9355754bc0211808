#include "ui/panes/results/line_chart.h"

#include "core/base/text/strings.h"
#include "core/experiment/compare/sweep.h"
#include "ui/kit/chart_style.h"
#include "ui/kit/colors.h"
#include "ui/kit/plain_text.h"

#include <QCategoryAxis>
#include <QChart>
#include <QCursor>
#include <QLegend>
#include <QLegendMarker>
#include <QLineSeries>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <cmath>
#include <set>

namespace kernellab {
namespace {

/// Values are plotted as their logarithms, on axes that label them as themselves. Qt's own log axis
/// labels only powers of its base, of which a narrow range of times has one or none.
struct LogScale {
    std::set<double> values;

    bool isLog() const { return values.empty() || *values.begin() > 0; }
    double place(double value) const { return isLog() ? std::log10(value) : value; }

    QCategoryAxis* axis(const std::set<double>& ticks) const {
        const double low = values.empty() ? 0 : place(*values.begin());
        const double high = values.empty() ? 1 : place(*values.rbegin());
        const double margin = std::max(0.02, (high - low) * 0.06);
        auto* made = new QCategoryAxis;
        made->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
        made->setRange(low - margin, high + margin);
        made->setStartValue(made->min());
        for (const double tick : ticks)
            if (place(tick) > made->min() && place(tick) < made->max())
                made->append(QString::number(tick, 'g', 10), place(tick));
        return made;
    }

    std::set<double> roundTicks() const {
        const double span = values.empty() || !isLog() ? 0 : *values.rbegin() / *values.begin();
        std::set<double> ticks;
        for (int power = -3; power < 10; ++power)
            for (int digit = 1; digit < 10; ++digit)
                if (span < 5 || digit == 1 || (span < 1000 && (digit == 2 || digit == 5)))
                    ticks.insert(digit * std::pow(10, power));
        return ticks;
    }

    std::set<double> someValues() const {
        std::set<double> ticks;
        std::size_t index = 0;
        for (const double value : values)
            if (index++ % ((values.size() + 7) / 8) == 0)
                ticks.insert(value);
        return ticks;
    }
};

void explainOnHover(QLineSeries& line, const QStringList& texts) {
    QObject::connect(&line, &QLineSeries::hovered, &line, [&line, texts](const QPointF& at, bool isOver) {
        const QList<QPointF> points = line.points();
        const auto nearest = std::ranges::min_element(
            points, {}, [at](const QPointF& point) { return std::abs(point.x() - at.x()); });
        QToolTip::showText(QCursor::pos(),
                           isOver ? plainToolTip(texts.value(nearest - points.begin())) : QString());
    });
}

QLineSeries* makeLine(const Series& series, const Comparison& comparison, const LogScale& xs,
                      const LogScale& ys, const QPen& pen) {
    auto* line = new QLineSeries;
    line->setName(qt(series.name).toHtmlEscaped());
    line->setPen(pen);

    QStringList texts;
    for (const Series::Point& point : series.points) {
        if (const auto summary = point.row->summary()) {
            line->append(xs.place(point.x), ys.place(summary->median));
            texts << qt(
                (point.row->note.empty() || !comparison.isOfLoop() ? series.strategy : point.row->note) +
                "\n" + describePoint(*point.row, comparison.swept) + "\n" + formatUs(summary->median) +
                (comparison.isOfLoop() ? " µs a step" : " µs"));
        }
    }
    explainOnHover(*line, texts);
    return line;
}

void switchFromLegend(QChart& chart, QLineSeries* line, QLineSeries* twin) {
    QLegendMarker* marker = chart.legend()->markers(line).at(0);
    QObject::connect(marker, &QLegendMarker::clicked, line, [=] {
        line->setVisible(!line->isVisible());
        marker->setVisible(true);
        marker->setLabelBrush(line->isVisible() ? colors().text : colors().faint);
        if (twin)
            twin->setOpacity(line->isVisible() ? 1 : 0);
    });
}

}  // namespace

QChart* makeLineChart(const Comparison& comparison, const Comparison* baseline) {
    const std::vector<Series> current = seriesOf(comparison);
    const std::vector<Series> pinned =
        baseline && baseline->swept == comparison.swept ? seriesOf(*baseline) : std::vector<Series>();
    LogScale xs;
    LogScale ys;
    for (const auto* group : {&current, &pinned})
        for (const Series& series : *group)
            for (const Series::Point& point : series.points)
                if (const auto summary = point.row->summary()) {
                    xs.values.insert(point.x);
                    ys.values.insert(summary->median);
                }

    QChart* chart = makeStyledChart({});
    addCaption(*chart, {qt(provenance(comparison)) +
                            (pinned.empty() ? QString() : QChart::tr("; the baseline is dashed")),
                        qt(describeWork(comparison))});
    chart->legend()->setAlignment(Qt::AlignRight);
    chart->legend()->setMarkerShape(QLegend::MarkerShapeFromSeries);
    int color = 0;
    for (const Series& series : current) {
        const int index = color++;
        const QColor ink = seriesColor(index);
        QLineSeries* twin = nullptr;
        if (const auto old = std::ranges::find(pinned, series.name, &Series::name); old != pinned.end()) {
            chart->addSeries(twin = makeLine(*old, *baseline, xs, ys, QPen(ink, 1.2, Qt::DashLine)));
            chart->legend()->markers(twin).at(0)->setVisible(false);
        }
        QLineSeries* line = makeLine(series, comparison, xs, ys, QPen(ink, 2));
        line->setLightMarker(seriesMarker(index));
        line->setMarkerSize(13);
        chart->addSeries(line);
        switchFromLegend(*chart, line, twin);
    }
    addStyledAxis(*chart, xs.axis(xs.someValues()), Qt::AlignBottom, qt(comparison.swept[0]));
    addStyledAxis(*chart, ys.axis(ys.roundTicks()), Qt::AlignLeft,
                  comparison.isOfLoop() ? QChart::tr("µs a step") : QChart::tr("µs"));
    addOverlay(*chart, [chart, xs, ys, crossovers = findCrossovers(current)](QPainter& painter) {
        painter.setPen(QPen(colors().text, 1.5));
        for (const Crossover& crossover : crossovers) {
            const QPointF at = chart->mapToPosition({xs.place(crossover.x), ys.place(crossover.us)});
            painter.drawEllipse(at, 6, 6);
            painter.drawText(at + QPointF(9, 15), QChart::tr("crossover"));
        }
    });
    return chart;
}

}  // namespace kernellab
