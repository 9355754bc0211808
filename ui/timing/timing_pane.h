#pragma once

#include "ui/widgets/pane.h"
#include "ui/widgets/table_model.h"

class QChartView;
class QComboBox;

namespace kernellab {

/// A comparison: its verdict, its chart and its table.
class TimingPane : public Pane {
    Q_OBJECT
public:
    explicit TimingPane(QWidget* parent = nullptr);

    /// With a recording, that is shown first, and the user can switch between the two.
    void setComparison(Comparison comparison, std::optional<Comparison> recorded = {});

    /// The one on view.
    const std::optional<Comparison>& comparison() const { return comparison_; }
    void reset();

protected:
    void changeEvent(QEvent* event) override;

private:
    void showChosen();
    void drawChart();
    void explainCurrent();

    std::optional<Comparison> comparison_;
    std::vector<Comparison> choices_;
    QComboBox* choice_;
    TableModel model_;
    QLabel* verdict_;
    QLabel* explanation_;
    QChartView* chart_;
    QTreeView* table_;
};

}  // namespace kernellab
