#pragma once

#include "ui/kit/table_model.h"
#include "ui/panes/results/chart_file.h"
#include "ui/workbench/result_pane.h"

class QChartView;
class QComboBox;
class QToolButton;

namespace kernellab {

/// A comparison: its verdict, its chart and its table.
class TimingPane : public ResultPane {
    Q_OBJECT
public:
    explicit TimingPane(Workbench& bench);

    /// With a recording, that is shown first, and the user can switch between the two.
    void setComparison(Comparison comparison, std::optional<Comparison> recorded = {});

    /// The one on view.
    const std::optional<Comparison>& comparison() const { return comparison_; }

    /// The baseline stays.
    void reset();

    /// On failure the banner says why.
    bool open(const QString& path);

    /// A result file, CSV, SVG or PNG, by the ending of the name.
    bool save(const QString& path);

protected:
    void changeEvent(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void onCleared() override;
    void onRunningChanged() override;
    void onOutdatedChanged() override;
    void onCompared(const Comparison& soFar) override;
    bool showReport(const AnyReport& report) override;

    void addButtons(QBoxLayout& controls);
    void askToSave();
    void showChosen();
    ChartOptions chartOptions() const;
    void drawChart();
    void openFamilies(Families open);
    const Row* currentRow() const;
    void explainCurrent();
    bool succeeded(const Status& status);

    std::optional<Comparison> comparison_;
    std::optional<Comparison> baseline_;
    std::vector<Comparison> choices_;
    Families open_;
    TableModel model_;
    Banner* banner_ = new Banner;
    QComboBox* choice_;
    QLabel* verdict_;
    QLabel* explanation_;
    QToolButton* code_;
    QToolButton* allForms_;
    QChartView* chart_;
    QTreeView* table_;
    bool cameToFront_ = false;
};

}  // namespace kernellab
