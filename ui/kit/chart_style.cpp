#include "ui/kit/chart_style.h"

#include "ui/kit/colors.h"

#include <QAbstractAxis>
#include <QAbstractSeries>
#include <QApplication>
#include <QChart>
#include <QGraphicsItem>
#include <QGraphicsLayout>
#include <QPainter>
#include <QStyleOptionGraphicsItem>

#include <cmath>
#include <numbers>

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

void addCaption(QChart& chart, const QStringList& lines) {
    const int height = QFontMetrics(QApplication::font()).height();
    QMargins margins = chart.margins();
    margins.setTop(margins.top() + height * static_cast<int>(lines.size()));
    chart.setMargins(margins);
    addOverlay(chart, [&chart, lines, height](QPainter& painter) {
        QRectF line(6, 2, chart.rect().width() - 12, height);
        for (const QString& text : lines) {
            painter.setPen(line.top() < height ? colors().text : colors().faint);
            painter.drawText(
                line, Qt::AlignCenter,
                painter.fontMetrics().elidedText(text, Qt::ElideMiddle, static_cast<int>(line.width())));
            line.translate(0, height);
        }
    });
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

QImage seriesMarker(int index) {
    struct Shape {
        int corners;
        double turn;
        bool isHollow;
    };
    constexpr Shape kShapes[] = {{24, 0, false}, {4, 0.5, false}, {3, 0, false},
                                 {4, 0, false},  {3, 0.5, false}, {24, 0, true},
                                 {4, 0.5, true}, {3, 0, true},    {4, 0, true}};
    constexpr int kSide = 26;
    const Shape& shape = kShapes[index % std::size(kShapes)];
    QPolygonF outline;
    for (int corner = 0; corner < shape.corners; ++corner) {
        const double angle = 2 * std::numbers::pi * (corner + shape.turn) / shape.corners;
        outline << QPointF(kSide, kSide) / 2 +
                       QPointF(std::sin(angle), -std::cos(angle)) * (shape.corners > 4 ? 8 : 10);
    }
    QImage image(kSide, kSide, QImage::Format_ARGB32_Premultiplied);
    image.fill(Qt::transparent);
    QPainter painter(&image);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(seriesColor(index), 3.5));
    painter.setBrush(shape.isHollow ? colors().paper : seriesColor(index));
    painter.drawPolygon(outline);
    return image;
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
