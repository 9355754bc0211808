#pragma once

#include "core/runner/protocol/debug.h"

#include <QWidget>

namespace kernellab {

/// A block's threads as cells, coloured by where each stands, with one variable's value in each.
class BlockView : public QWidget {
    Q_OBJECT

public:
    BlockView();

    void showStop(const DebugStop& stop);
    QRect cellOf(int rank) const;
    QString describeThread(int rank) const;

    bool hasHeightForWidth() const override { return true; }
    int heightForWidth(int width) const override;

signals:
    void threadChosen(const ThreadId& thread);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    int count() const { return static_cast<int>(stop_.threads.size()); }
    int columnsIn(int width) const;
    int rankAt(QPoint point) const;
    int chosenRank() const;
    ThreadId idOf(int rank) const;

    DebugStop stop_;
    int longest_ = 0;  // Of the values, in characters.
};

}  // namespace kernellab
