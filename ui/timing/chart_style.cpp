#include "ui/timing/chart_style.h"

#include "ui/style/colors.h"

#include <QAbstractAxis>
#include <QApplication>
#include <QChart>
#include <QGraphicsLayout>
#include <QPainter>

namespace kernellab {
namespace {

class Overlay : public QGraphicsItem {
public:
    Overlay(QChart& chart, std::function<void(QPainter&)> paint)
        : QGraphicsItem(&chart), chart_(chart), paint_(std::move(paint)) {
        setZValue(100);
        setAcceptedMouseButtons(Qt::NoButton);
        QObject::connect(&chart, &QChart::geometryChanged, &chart, [this] { prepareGeometryChange(); });
    }

    QRectF boundingRect() const override { return chart_.rect(); }

    void paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/) override {
        painter->setFont(QApplication::font());
        paint_(*painter);
    }

private:
    QChart& chart_;
    std::function<void(QPainter&)> paint_;
};

}  // namespace

QChart* makeStyledChart(const QString& title) {
    auto* chart = new QChart;
    chart->setTitle(title.toHtmlEscaped());
    chart->setTitleBrush(colors().text);
    chart->setTitleFont(QApplication::font());
    chart->setBackgroundBrush(colors().paper);
    chart->setBackgroundRoundness(0);
    chart->setMargins({6, 2, 12, 2});
    chart->layout()->setContentsMargins(0, 0, 0, 0);
    chart->legend()->setLabelColor(colors().text);
    chart->legend()->setFont(QApplication::font());
    return chart;
}

void addStyledAxis(QChart& chart, QAbstractAxis* axis, Qt::Alignment side, const QString& title) {
    QColor grid = colors().faint;
    grid.setAlpha(60);
    axis->setTitleText(title.toHtmlEscaped());
    axis->setTitleFont(QApplication::font());
    axis->setTitleBrush(colors().faint);
    axis->setLabelsFont(QApplication::font());
    axis->setLabelsBrush(colors().text);
    axis->setTruncateLabels(false);
    axis->setGridLineColor(grid);
    axis->setLinePenColor(grid);
    chart.addAxis(axis, side);
    for (QAbstractSeries* series : chart.series())
        series->attachAxis(axis);
}

double roundInterval(double range) {
    const double power = std::pow(10, std::floor(std::log10(range / 8)));
    for (const double factor : {1, 2, 5})
        if (range <= 8 * factor * power)
            return factor * power;
    return 10 * power;
}

void addOverlay(QChart& chart, std::function<void(QPainter&)> paint) {
    new Overlay(chart, std::move(paint));
}

}  // namespace kernellab
