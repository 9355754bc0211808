#pragma once

#include <QImage>
#include <QStringList>

#include <functional>

class QAbstractAxis;
class QChart;
class QPainter;

namespace kernellab {

/// An empty chart in the theme's colours. `title` is plain text.
QChart* makeStyledChart(const QString& title);

/// Lines of plain text above a chart that has no title. All but the first are faint.
void addCaption(QChart& chart, const QStringList& lines);

/// Adds the axis, and attaches all of the chart's series to it.
void addStyledAxis(QChart& chart, QAbstractAxis* axis, Qt::Alignment side, const QString& title);

/// A shape of its own in seriesColor(index), for readers to whom two of nine colours look alike.
QImage seriesMarker(int index);

/// 1, 2 or 5 times a power of ten, such that `range` has between three and eight of it.
double roundInterval(double range);

/// Paints over the series, in the chart's own coordinates.
void addOverlay(QChart& chart, std::function<void(QPainter&)> paint);

}  // namespace kernellab
