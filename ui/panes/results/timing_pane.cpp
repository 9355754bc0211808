#include "ui/panes/results/timing_pane.h"

#include "core/base/text/strings.h"
#include "core/experiment/compare/result_file.h"
#include "core/lab/report/csv.h"
#include "ui/kit/colors.h"
#include "ui/kit/plain_text.h"
#include "ui/panes/results/bar_chart.h"

#include <QBoxLayout>
#include <QChart>
#include <QChartView>
#include <QComboBox>
#include <QDialog>
#include <QFileDialog>
#include <QItemSelectionModel>
#include <QMouseEvent>
#include <QPainter>
#include <QSplitter>
#include <QToolButton>
#include <QTreeView>

#include <algorithm>

namespace kernellab {
namespace {

QToolButton* timingButton(const QString& text, const QString& help) {
    auto* button = new QToolButton;
    button->setText(text);
    button->setToolTip(help);
    return button;
}

std::optional<Severity> markOfRow(const Row& row) {
    if (row.matches() || row.state == Row::State::NotApplicable)
        return std::nullopt;
    const bool isUsers = isUsersOwn(row.strategy);
    return row.state == Row::State::Differs || (row.wentWrong() && isUsers) ? Severity::Error
                                                                            : Severity::Warning;
}

}  // namespace

TimingPane::TimingPane(Workbench& bench)
    : ResultPane(bench), choice_(new QComboBox), verdict_(plainLabel()), explanation_(plainLabel()),
      code_(timingButton(tr("Read the code"), tr("Open what the lab wrote for this strategy in a tab"))),
      allForms_(timingButton(tr("All forms"), tr("Chart every strategy, not only the fastest of each family. "
                                                 "A click on a bar opens one family."))),
      chart_(new QChartView), table_(makeRowView(model_, tr("Strategies"))) {
    QFont bold = font();
    bold.setBold(true);
    verdict_->setFont(bold);
    for (QLabel* label : {verdict_, explanation_}) {
        label->setWordWrap(true);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    }
    chart_->setAccessibleName(tr("Chart of the strategies"));
    chart_->setRenderHint(QPainter::Antialiasing);
    chart_->viewport()->installEventFilter(this);

    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(4, 2, 4, 2);
    footer->addWidget(explanation_, 1);
    footer->addWidget(code_);
    auto* side = new QWidget;
    auto* sideColumn = new QVBoxLayout(side);
    sideColumn->setContentsMargins(0, 0, 0, 0);
    sideColumn->setSpacing(0);
    sideColumn->addWidget(table_, 1);
    sideColumn->addLayout(footer);
    auto* split = new QSplitter;
    split->addWidget(chart_);
    split->addWidget(side);
    split->setSizes({5200, 4800});
    column().addWidget(banner_);
    addButtons(addControls());
    column().addWidget(split, 1);
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            &TimingPane::explainCurrent);
    connect(code_, &QToolButton::clicked, this, [this, &bench] {
        const std::string& strategy = currentRow()->strategy;
        bench.tabs().openText({strategy + ".txt", "// " + std::string(kindOfStrategy(strategy).ordering) +
                                                      "\n\n" + comparison_->code[strategy]});
    });
    reset();
    connect(&bench.tabs(), &EditorTabs::resultsChosen, this, [this](const QString& path) {
        open(path);
        bringToFront();
    });
}

void TimingPane::onCleared() {
    reset();
}

void TimingPane::onRunningChanged() {
    cameToFront_ = false;
}

void TimingPane::onCompared(const Comparison& soFar) {
    setComparison(soFar);
    setProducer(nullptr);
    // Once, so that the user can look at another pane during a long sweep.
    if (!std::exchange(cameToFront_, true))
        bringToFront();
}

bool TimingPane::showReport(const AnyReport& report) {
    const auto* compared = std::get_if<CompareReport>(&report);
    if (!compared || !compared->comparison)
        return false;
    setComparison(*compared->comparison, compared->recorded);
    return true;
}

void TimingPane::onOutdatedChanged() {
    const bool isRecording = comparison_ && choices_.size() > 1 && choice_->currentIndex() == 0;
    ResultPane::onOutdatedChanged();
    if (isRecording && (comparison_->isOfOriginal || !outdated().isEmpty()))
        setOutdated(tr("These times were recorded for the sample's original text and options."));
}

void TimingPane::addButtons(QBoxLayout& controls) {
    choice_->setAccessibleName(tr("Which result to show"));
    choice_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    QToolButton* pin =
        timingButton(tr("Pin"), tr("Keep this result as the baseline, and draw later ones over it"));
    pin->setCheckable(true);
    QToolButton* saver = timingButton(tr("Save…"), tr("As a result file, CSV, SVG or PNG"));
    controls.addWidget(verdict_, 1);
    for (QWidget* widget : std::initializer_list<QWidget*>{choice_, allForms_, pin, saver})
        controls.addWidget(widget);
    connect(choice_, &QComboBox::activated, this, &TimingPane::showChosen);
    allForms_->setCheckable(true);
    connect(allForms_, &QToolButton::clicked, this,
            [this](bool isOn) { openFamilies(isOn ? allFamilies() : Families()); });
    connect(saver, &QToolButton::clicked, this, &TimingPane::askToSave);
    connect(pin, &QToolButton::toggled, this, [this](bool isPinned) {
        baseline_ = isPinned ? comparison_ : std::nullopt;
        drawChart();
    });
}

void TimingPane::reset() {
    comparison_.reset();
    showNotice(tr("Compare runs the [loop] from the host and from the GPU, checks that the outputs are "
                  "equal, and charts the times here. Without a [loop], it merges the children of the "
                  "[[launch]] list."));
}

bool TimingPane::succeeded(const Status& status) {
    if (status)
        banner_->hide();
    else if (const QString why = qt(status.error()[0].where.file + ": " + status.error()[0].message);
             comparison_)
        banner_->present(Severity::Error, why, {{tr("Dismiss"), [] {}}});
    else
        showNotice(why);
    return status.has_value();
}

bool TimingPane::open(const QString& path) {
    return succeeded(readResultFile(path.toStdString()).map([this](const Comparison& read) {
        setComparison(read);
        setProducer(nullptr);
    }));
}

bool TimingPane::save(const QString& path) {
    const std::string name = path.toStdString();
    if (isChartFileName(name))
        return succeeded(saveChart(*comparison_, chartOptions(), name));
    return succeeded(writeFileAtomically(name, toLower(name).ends_with(".csv") ? toCsv(*comparison_)
                                                                               : toResultFile(*comparison_)));
}

void TimingPane::askToSave() {
    QFileDialog dialog(this, tr("Save the comparison"), "comparison",
                       tr("Result file (*.json);;Table (*.csv);;Chart (*.svg);;Picture (*.png)"));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("json");
    connect(&dialog, &QFileDialog::filterSelected, &dialog, [&dialog](const QString& filter) {
        dialog.setDefaultSuffix(filter.section('.', -1).chopped(1));
    });
    if (dialog.exec() == QDialog::Accepted && comparison_)
        save(dialog.selectedFiles().at(0));
}

void TimingPane::setComparison(Comparison comparison, std::optional<Comparison> recorded) {
    choices_.clear();
    choice_->clear();
    if (recorded) {
        choices_.push_back(std::move(*recorded));
        choice_->addItems({tr("Recorded GPU times"), tr("This run's counts")});
        const bool needsALook =
            !comparison.doubt.empty() || std::ranges::any_of(comparison.rows, &Row::wentWrong);
        choice_->setCurrentIndex(needsALook ? 1 : 0);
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
        marks.push_back(markOfRow(row));
    model_.setTable(comparisonTable(*comparison_), std::move(marks));
    for (int column = 0; column < model_.columnCount(); ++column)
        table_->setColumnHidden(column, model_.table().isBlank(column));
    fitColumns(*table_);
    explainCurrent();
    drawChart();
    showContent();
    onOutdatedChanged();
}

const Row* TimingPane::currentRow() const {
    return table_->currentIndex().isValid() ? &comparison_->rows[table_->currentIndex().row()] : nullptr;
}

void TimingPane::explainCurrent() {
    const Row* row = currentRow();
    code_->setVisible(row && !comparison_->code[row->strategy].empty());
    explanation_->setText(
        !row ? tr("Select a row to read how it orders its work.")
             : qt(row->reason.empty() ? std::string(kindOfStrategy(row->strategy).ordering) + " " + row->note
                                      : row->reason));
}

ChartOptions TimingPane::chartOptions() const {
    return {.baseline = baseline_ ? &*baseline_ : nullptr, .open = open_};
}

void TimingPane::openFamilies(Families open) {
    open_ = std::move(open);
    allForms_->setChecked(open_ == allFamilies());
    drawChart();
}

bool TimingPane::eventFilter(QObject* watched, QEvent* event) {
    if (watched != chart_->viewport() || event->type() != QEvent::MouseButtonRelease || !comparison_)
        return Pane::eventFilter(watched, event);
    const QPointF position = chart_->mapToScene(static_cast<QMouseEvent*>(event)->pos());
    const std::string family = familyAt(*chart_->chart(), position);
    Families open = open_;
    if (!family.empty() && open.erase(family) == 0)
        open.insert(family);
    // The chart is still handling the click.
    if (open != open_)
        QMetaObject::invokeMethod(
            this, [this, open] { openFamilies(open); }, Qt::QueuedConnection);
    return false;
}

void TimingPane::drawChart() {
    const std::unique_ptr<QChart> old(chart_->chart());
    chart_->setChart(makeChart(*comparison_, chartOptions()));
}

void TimingPane::changeEvent(QEvent* event) {
    if (changesTheLook(*event) && comparison_)
        drawChart();
    Pane::changeEvent(event);
}

}  // namespace kernellab
