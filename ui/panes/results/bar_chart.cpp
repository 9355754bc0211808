#include "ui/panes/results/bar_chart.h"

#include "core/base/text/strings.h"
#include "ui/kit/chart_style.h"
#include "ui/kit/colors.h"
#include "ui/kit/plain_text.h"

#include <QApplication>
#include <QBarCategoryAxis>
#include <QBarSet>
#include <QChart>
#include <QFontInfo>
#include <QHorizontalStackedBarSeries>
#include <QPainter>
#include <QValueAxis>

#include <algorithm>
#include <cmath>

namespace kernellab {
namespace {

constexpr const char* kFamiliesProperty = "families";

struct BarPart {
    QString name;
    QColor color;
    std::function<double(const Row&)> length;
};

/// What stands at the end of a bar.
struct BarEnd {
    QString label;
    double whiskerFrom = 0;
    double whiskerTo = 0;
    double baseline = 0;
};

/// Qt Charts has no error bars, and puts labels inside bars that may be too short for them.
void paintBarEnd(QPainter& painter, QChart& chart, const Row& row, const BarEnd& end, double position) {
    const QPointF low = chart.mapToPosition({end.whiskerFrom, position});
    const QPointF high = chart.mapToPosition({end.whiskerTo, position});
    const QPointF tick(0, 3);
    painter.setPen(QPen(row.matches()     ? colors().text
                        : row.wentWrong() ? colors().error
                                          : colors().faint,
                        1));
    if (end.whiskerFrom != end.whiskerTo)
        painter.drawLines(QList<QLineF>{{low, high}, {low - tick, low + tick}, {high - tick, high + tick}});
    const QPointF pinned = chart.mapToPosition({end.baseline, position});
    if (end.baseline > 0)
        painter.drawPolygon(QPolygonF({pinned + QPointF(-4, 0), pinned + QPointF(0, -6),
                                       pinned + QPointF(4, 0), pinned + QPointF(0, 6)}));
    painter.drawText(QRectF(QPointF(std::max(high.x(), pinned.x()) + 7, high.y() - 20), QSizeF(300, 40)),
                     Qt::AlignVCenter,
                     row.matches() ? end.label + "  " + qt(row.note) : qt(nameOf(row.state)));
}

QChart* makeStackedChart(const Comparison& comparison, const QString& unit, const std::vector<BarPart>& parts,
                         const std::function<BarEnd(const Row&)>& endOf) {
    const std::vector<Row> bottomUp(comparison.rows.rbegin(), comparison.rows.rend());
    auto* series = new QHorizontalStackedBarSeries;
    series->setBarWidth(0.72);
    for (const BarPart& part : parts) {
        auto* set = new QBarSet(part.name);
        set->setColor(part.color);
        set->setPen(Qt::NoPen);
        for (const Row& row : bottomUp)
            set->append(row.matches() ? part.length(row) : 0);
        series->append(set);
    }
    auto* names = new QBarCategoryAxis;
    std::vector<BarEnd> ends;
    QStringList families;
    double longest = 0;
    for (const Row& row : bottomUp) {
        const StrategyKind& kind = kindOfStrategy(row.strategy);
        const bool heads = !kind.family.empty() && kind.name == kindOfStrategy(kind.family).name;
        const QString arrow = row.note.empty() ? "▾ " : "▸ ";
        names->append((heads ? arrow : "") + qt(row.strategy).toHtmlEscaped());
        families << qt(kind.family);
        ends.push_back(row.matches() ? endOf(row) : BarEnd());
        longest =
            std::max({longest, ends.back().whiskerTo * (row.note.empty() ? 1 : 1.4), ends.back().baseline});
    }

    QChart* chart = makeStyledChart({});
    QStringList caption{qt(provenance(comparison)), qt(describeWork(comparison)),
                        qt(describeKernelTimes(comparison))};
    caption.removeAll("");
    addCaption(*chart, caption);
    chart->setProperty(kFamiliesProperty, families);
    chart->legend()->setVisible(!parts[0].name.isEmpty());
    chart->legend()->setAlignment(Qt::AlignRight);
    chart->addSeries(series);
    auto* lengths = new QValueAxis;
    lengths->setRange(0, longest > 0 ? longest * 1.14 : 1);
    lengths->setTickType(QValueAxis::TicksDynamic);
    lengths->setTickInterval(roundInterval(lengths->max()));
    lengths->setLabelFormat("%g");
    addStyledAxis(*chart, lengths, Qt::AlignBottom, unit);
    addStyledAxis(*chart, names, Qt::AlignLeft, {});
    names->setGridLineVisible(false);
    // Qt Charts would leave out the names that do not fit.
    QObject::connect(chart, &QChart::plotAreaChanged, names, [names](const QRectF& area) {
        QFont font = QApplication::font();
        const int fitting = static_cast<int>((area.height() / std::max(1, names->count()) - 2) / 1.25);
        if (fitting < QFontInfo(font).pixelSize())
            font.setPixelSize(std::max(6, fitting));
        names->setLabelsFont(font);
    });
    addOverlay(*chart, [chart, names, bottomUp, ends](QPainter& painter) {
        painter.setFont(names->labelsFont());
        for (std::size_t i = 0; i < ends.size(); ++i)
            paintBarEnd(painter, *chart, bottomUp[i], ends[i], static_cast<double>(i));
    });
    return chart;
}

}  // namespace

QChart* makeTimeChart(const Comparison& comparison, const Comparison* baseline) {
    // Two parts a colour: a bar has its length in those of its own launcher, and none in the others.
    std::vector<BarPart> parts;
    for (const Launcher launcher : {Launcher::Host, Launcher::Device, Launcher::Other}) {
        const auto wholeUs = [launcher](const Row& row) {
            return kindOfStrategy(row.strategy).launcher == launcher
                       ? row.summary().value_or(Summary()).median
                       : 0;
        };
        const auto workUs = [wholeUs, &comparison](const Row& row) {
            return std::min(wholeUs(row), kernelUsAt(comparison, row).value_or(wholeUs(row)));
        };
        QColor color = seriesColor(static_cast<int>(launcher));
        parts.push_back({{}, color, workUs});
        color.setAlphaF(0.45F);
        parts.push_back({{}, color, [=](const Row& row) { return wholeUs(row) - workUs(row); }});
    }
    QString unit = comparison.isOfLoop() ? QChart::tr("µs a step: median and quartiles")
                                         : QChart::tr("µs: median and quartiles");
    if (!describeKernelTimes(comparison).empty())
        unit += QChart::tr("; pale: the gaps between kernels");
    if (baseline)
        unit += QChart::tr("; ◇ is the baseline");
    return makeStackedChart(comparison, unit, parts, [baseline](const Row& row) {
        const auto summary = row.summary();
        BarEnd end =
            summary ? BarEnd{qt(formatUs(summary->median)), summary->lowerQuartile, summary->upperQuartile}
                    : BarEnd{QChart::tr("not timed")};
        for (const Row& old : baseline && baseline->swept.empty() ? baseline->rows : std::vector<Row>())
            if (old.strategy == row.strategy)
                end.baseline = old.summary().value_or(Summary()).median;
        return end;
    });
}

QChart* makeCountChart(const Comparison& comparison) {
    return makeStackedChart(
        comparison, QChart::tr("Counts for all of the work, not times"),
        {{QChart::tr("host launches"), seriesColor(0),
          [](const Row& row) { return row.counts.hostLaunches; }},
         {QChart::tr("host waits"), seriesColor(3), [](const Row& row) { return row.counts.hostWaits; }},
         {QChart::tr("device launches"), seriesColor(1),
          [](const Row& row) { return row.counts.deviceLaunches.value_or(0); }}},
        [](const Row& row) {
            const std::uint64_t total =
                row.counts.hostLaunches + row.counts.hostWaits + row.counts.deviceLaunches.value_or(0);
            return BarEnd{qt(withCommas(total)), static_cast<double>(total), static_cast<double>(total)};
        });
}

std::string familyAt(QChart& chart, const QPointF& position) {
    const QStringList bottomUp = chart.property(kFamiliesProperty).toStringList();
    const QRectF area = chart.plotArea();
    const double share = (area.bottom() - position.y()) / area.height();
    return bottomUp.value(static_cast<qsizetype>(std::floor(share * static_cast<double>(bottomUp.size()))))
        .toStdString();
}

}  // namespace kernellab
