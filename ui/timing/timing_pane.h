#pragma once

#include "ui/widgets/pane.h"
#include "ui/widgets/table_model.h"

class QChartView;

namespace kernellab {

/// A comparison: its verdict, its chart and its table.
class TimingPane : public Pane {
    Q_OBJECT
public:
    explicit TimingPane(QWidget* parent = nullptr);

    void setComparison(Comparison comparison);
    const std::optional<Comparison>& comparison() const { return comparison_; }
    void reset();

protected:
    void changeEvent(QEvent* event) override;

private:
    void drawChart();
    void explainCurrent();

    std::optional<Comparison> comparison_;
    TableModel model_;
    QLabel* verdict_;
    QLabel* explanation_;
    QChartView* chart_;
    QTreeView* table_;
};

}  // namespace kernellab
