#include "ui/timing/timing_pane.h"

#include "ui/timing/bar_chart.h"
#include "ui/widgets/plain_text.h"

#include <QBoxLayout>
#include <QChartView>
#include <QComboBox>
#include <QSplitter>
#include <QTreeView>

namespace kernellab {

TimingPane::TimingPane(QWidget* parent)
    : Pane(parent), choice_(new QComboBox), verdict_(plainLabel()), explanation_(plainLabel()),
      chart_(new QChartView), table_(makeRowView(model_, tr("Strategies"))) {
    QFont bold = font();
    bold.setBold(true);
    verdict_->setFont(bold);
    for (QLabel* label : {verdict_, explanation_}) {
        label->setWordWrap(true);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    }
    explanation_->setMargin(4);
    chart_->setAccessibleName(tr("Chart of the strategies"));
    chart_->setRenderHint(QPainter::Antialiasing);

    auto* side = new QWidget;
    auto* sideColumn = new QVBoxLayout(side);
    sideColumn->setContentsMargins(0, 0, 0, 0);
    sideColumn->setSpacing(0);
    sideColumn->addWidget(table_, 1);
    sideColumn->addWidget(explanation_);
    auto* split = new QSplitter;
    split->addWidget(chart_);
    split->addWidget(side);
    split->setSizes({5500, 4500});
    choice_->setAccessibleName(tr("Which result to show"));
    choice_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    QBoxLayout& controls = addControls();
    controls.addWidget(verdict_, 1);
    controls.addWidget(choice_);
    connect(choice_, &QComboBox::activated, this, &TimingPane::showChosen);
    column().addWidget(split, 1);
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            &TimingPane::explainCurrent);
    reset();
}

void TimingPane::reset() {
    comparison_.reset();
    showNotice(tr("Compare runs the [loop] from the host and from the GPU, checks that the outputs are "
                  "equal, and charts the times here."));
}

void TimingPane::setComparison(Comparison comparison, std::optional<Comparison> recorded) {
    choices_.clear();
    choice_->clear();
    if (recorded) {
        choices_.push_back(std::move(*recorded));
        choice_->addItems({tr("Recorded GPU times"), tr("This run's counts")});
    }
    choices_.push_back(std::move(comparison));
    choice_->setVisible(choices_.size() > 1);
    showChosen();
}

void TimingPane::showChosen() {
    comparison_ = choices_[std::max(0, choice_->currentIndex())];
    verdict_->setText(qt(verdict(*comparison_)));
    std::vector<std::optional<Severity>> marks;
    for (const Row& row : comparison_->rows)
        marks.push_back(row.matches() || row.state == Row::State::NotApplicable
                            ? std::nullopt
                            : std::optional(Severity::Error));
    model_.setTable(comparisonTable(*comparison_), std::move(marks));
    for (int column = 0; column < model_.columnCount(); ++column)
        table_->setColumnHidden(column, model_.table().isBlank(column));
    fitColumns(*table_);
    explainCurrent();
    drawChart();
    showContent();
}

void TimingPane::explainCurrent() {
    if (!table_->currentIndex().isValid())
        return explanation_->setText(tr("Select a strategy to read how it orders the steps."));
    const Row& row = comparison_->rows[table_->currentIndex().row()];
    explanation_->setText(qt(row.reason.empty() ? howItOrders(row.strategy) : row.reason));
}

void TimingPane::drawChart() {
    const std::unique_ptr<QChart> old(chart_->chart());
    chart_->setChart(comparison_->hasTimes() ? makeTimeChart(*comparison_) : makeCountChart(*comparison_));
}

void TimingPane::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange && comparison_)
        drawChart();
    Pane::changeEvent(event);
}

}  // namespace kernellab
