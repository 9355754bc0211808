#include "ui/timing/bar_chart.h"

#include "ui/style/colors.h"
#include "ui/timing/chart_style.h"
#include "ui/widgets/plain_text.h"

#include <QBarCategoryAxis>
#include <QBarSet>
#include <QChart>
#include <QHorizontalStackedBarSeries>
#include <QPainter>
#include <QValueAxis>

namespace kernellab {
namespace {

/// Qt Charts has no error bars, and puts labels inside bars that may be too short for them.
void paintWhiskers(QPainter& painter, QChart& chart, const std::vector<Row>& bottomUp, double axisEnd) {
    for (std::size_t i = 0; i < bottomUp.size(); ++i) {
        const Row& row = bottomUp[i];
        const auto at = [&](double value) {
            return chart.mapToPosition({std::min(value, axisEnd), static_cast<double>(i)});
        };
        const auto summary = row.summary();
        painter.setPen(QPen(summary                                  ? colors().text
                            : row.state == Row::State::NotApplicable ? colors().faint
                                                                     : colors().error,
                            1));
        QString label = qt(nameOf(row.state));
        if (summary) {
            const QPointF tick(0, 3);
            const QPointF low = at(summary->lowerQuartile);
            const QPointF high = at(summary->upperQuartile);
            painter.drawLines(
                QList<QLineF>{{low, high}, {low - tick, low + tick}, {high - tick, high + tick}});
            label = qt(formatUs(summary->median));
        } else if (row.matches()) {
            label = QChart::tr("not timed");
            painter.setPen(colors().faint);
        }
        painter.drawText(QRectF(at(summary ? summary->upperQuartile : 0) + QPointF(6, -20), QSizeF(300, 40)),
                         Qt::AlignVCenter, label);
    }
}

}  // namespace

QChart* makeBarChart(const Comparison& comparison) {
    const std::vector<Row> bottomUp(comparison.rows.rbegin(), comparison.rows.rend());
    auto* series = new QHorizontalStackedBarSeries;
    series->setBarWidth(0.72);
    auto* names = new QBarCategoryAxis;
    double longest = 0;
    for (const Row& row : bottomUp) {
        names->append(qt(row.strategy).toHtmlEscaped());
        longest = std::max(longest, row.summary().value_or(Summary()).upperQuartile);
    }
    // One set a colour: a bar has its length in its own family's set, and none in the others.
    for (const Family family : {Family::Host, Family::Other, Family::Device}) {
        auto* set = new QBarSet({});
        set->setColor(seriesColor(family == Family::Host ? 0 : family == Family::Device ? 1 : 2));
        set->setPen(Qt::NoPen);
        for (const Row& row : bottomUp)
            set->append(familyOf(row.strategy) == family ? row.summary().value_or(Summary()).median : 0);
        series->append(set);
    }

    QChart* chart = makeStyledChart(qt(comparison.device.name));
    chart->legend()->hide();
    chart->addSeries(series);
    auto* times = new QValueAxis;
    times->setRange(0, longest > 0 ? longest * 1.12 : 1);
    times->setTickType(QValueAxis::TicksDynamic);
    times->setTickInterval(roundInterval(times->max()));
    times->setLabelFormat("%g");
    addStyledAxis(*chart, times, Qt::AlignBottom, QChart::tr("µs a step: median and quartiles"));
    addStyledAxis(*chart, names, Qt::AlignLeft, {});
    names->setGridLineVisible(false);
    addOverlay(*chart, [chart, bottomUp, end = times->max()](QPainter& painter) {
        paintWhiskers(painter, *chart, bottomUp, end);
    });
    return chart;
}

}  // namespace kernellab
