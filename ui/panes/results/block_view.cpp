#include "ui/panes/results/block_view.h"

#include "ui/kit/colors.h"
#include "ui/kit/plain_text.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>
#include <bit>

namespace kernellab {
namespace {

QString nameOfStanding(ThreadStanding::Kind kind) {
    const std::array names{BlockView::tr("here"), BlockView::tr("elsewhere"), BlockView::tr("at a barrier"),
                           BlockView::tr("not started"), BlockView::tr("ended")};
    return names.at(static_cast<int>(kind));
}

void paintThreadCell(QPainter& painter, const QRect& cell, ThreadStanding::Kind kind) {
    using Kind = ThreadStanding::Kind;
    QColor color = kind == Kind::Here        ? colors().warning
                   : kind == Kind::Elsewhere ? colors().note
                   : kind == Kind::Waiting   ? colors().good
                                             : colors().faint;
    painter.setPen(QPen(color, 1, kind == Kind::NotStarted ? Qt::DotLine : Qt::SolidLine));
    color.setAlpha(kind == Kind::NotStarted ? 0 : 90);
    painter.setBrush(QBrush(color, kind == Kind::Ended ? Qt::BDiagPattern : Qt::SolidPattern));
    const int radius = kind == Kind::Waiting ? 6 : 0;
    painter.drawRoundedRect(cell.adjusted(1, 1, -2, -2), radius, radius);
    painter.setPen(colors().text);
}

}  // namespace

BlockView::BlockView() {
    setAccessibleName(tr("The block's threads"));
    setFocusPolicy(Qt::StrongFocus);
}

void BlockView::showStop(const DebugStop& stop) {
    constexpr std::size_t kLongestValue = 9;
    stop_ = {.at = stop.at, .blockSize = stop.blockSize, .threads = stop.threads};
    longest_ = 0;
    for (const ThreadStanding& thread : stop.threads)
        longest_ = std::max(longest_, static_cast<int>(std::min(thread.value.size(), kLongestValue)));
    setAccessibleDescription(describeThread(chosenRank()));
    updateGeometry();
    update();
}

int BlockView::columnsIn(int width) const {
    const int needed = longest_ == 0 ? 10 : fontMetrics().horizontalAdvance('9') * longest_ + 8;
    return static_cast<int>(std::bit_floor<unsigned>(std::clamp(width / needed, 1, 32)));
}

int BlockView::heightForWidth(int width) const {
    return ((count() + columnsIn(width) - 1) / columnsIn(width) + 1) * (fontMetrics().height() + 4) + 4;
}

QRect BlockView::cellOf(int rank) const {
    const int columns = columnsIn(width());
    const QSize size(width() / columns, fontMetrics().height() + 4);
    return {QPoint(rank % columns * size.width(), (rank / columns + 1) * size.height() + 2), size};
}

int BlockView::rankAt(QPoint point) const {
    for (int rank = 0; rank < count(); ++rank)
        if (cellOf(rank).contains(point))
            return rank;
    return -1;
}

int BlockView::chosenRank() const {
    const Dim3& thread = stop_.at.thread.thread;
    return static_cast<int>((thread[2] * stop_.blockSize[1] + thread[1]) * stop_.blockSize[0] + thread[0]);
}

ThreadId BlockView::idOf(int rank) const {
    const Dim3& size = stop_.blockSize;
    return {stop_.at.thread.grid,
            stop_.at.thread.block,
            {rank % size[0], rank / size[0] % size[1], rank / size[0] / size[1]}};
}

QString BlockView::describeThread(int rank) const {
    if (rank < 0 || rank >= count())
        return {};
    const ThreadStanding& thread = stop_.threads[rank];
    QString text = tr("Thread %1: %2").arg(qt(describe(idOf(rank).thread)), nameOfStanding(thread.kind));
    if (thread.line > 0)
        text += tr(", line %1").arg(thread.line);
    return thread.value.empty() ? text : text + "\n" + qt(thread.value);
}

void BlockView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const int height = fontMetrics().height();
    std::map<ThreadStanding::Kind, int> counts;
    for (int rank = 0; rank < count(); ++rank) {
        const ThreadStanding& thread = stop_.threads[rank];
        ++counts[thread.kind];
        paintThreadCell(painter, cellOf(rank), thread.kind);
        painter.drawText(
            cellOf(rank), Qt::AlignCenter,
            fontMetrics().elidedText(qt(thread.value), Qt::ElideRight, cellOf(rank).width() - 2));
    }
    int left = 0;
    for (const auto& [kind, number] : counts) {
        const QString label = QString::number(number) + " " + nameOfStanding(kind);
        paintThreadCell(painter, {left, 2, height, height}, kind);
        painter.drawText(QRect(left + height + 3, 2, width(), height), Qt::AlignVCenter, label);
        left += height + fontMetrics().horizontalAdvance(label) + 14;
    }
    painter.setPen(QPen(hasFocus() ? colors().note : colors().text, 2));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(cellOf(chosenRank()).adjusted(1, 1, -1, -1));
}

void BlockView::mousePressEvent(QMouseEvent* event) {
    if (const int rank = rankAt(event->position().toPoint()); rank >= 0)
        emit threadChosen(idOf(rank));
}

void BlockView::keyPressEvent(QKeyEvent* event) {
    const std::map<int, int> steps{{Qt::Key_Left, -1},
                                   {Qt::Key_Right, 1},
                                   {Qt::Key_Up, -columnsIn(width())},
                                   {Qt::Key_Down, columnsIn(width())}};
    if (!steps.contains(event->key()) || count() == 0)
        return QWidget::keyPressEvent(event);
    emit threadChosen(idOf(std::clamp(chosenRank() + steps.at(event->key()), 0, count() - 1)));
}

bool BlockView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), plainToolTip(describeThread(rankAt(help->pos()))), this);
    return true;
}

}  // namespace kernellab
