#include "ui/panes/results/launches_pane.h"

#include "core/base/text/strings.h"
#include "core/experiment/trace/summary.h"
#include "core/lab/report/trace_formats.h"
#include "ui/kit/plain_text.h"
#include "ui/kit/table_model.h"
#include "ui/panes/results/chart_file.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QHeaderView>
#include <QItemSelectionModel>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QSplitter>
#include <QTreeView>
#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

constexpr int kDeepestToOpen = 500;

}  // namespace

LaunchesPane::LaunchesPane(Workbench& bench)
    : ResultPane(bench), tree_(makeRowView(model_, tr("Launch tree"))), timeline_(new TimelineView),
      remark_(plainLabel()) {
    tree_->setRootIsDecorated(true);
    tree_->setIndentation(14);
    tree_->setIconSize({10, 10});
    remark_->setWordWrap(true);
    QBoxLayout& controls = addControls();
    controls.addWidget(remark_, 1);
    const auto addButton = [&](const QString& text, const QString& help, const std::function<void()>& act) {
        auto* button = new QPushButton(text);
        button->setToolTip(help);
        connect(button, &QPushButton::clicked, this, act);
        controls.addWidget(button);
        return button;
    };
    merge_ = addButton(tr("Merge them"), tr("Compare these launches with merged forms of them (F6)"),
                       [&bench] { bench.start(JobKind::Compare); });
    addButton(tr("Back"), tr("The grid that started before (Shift+F10)"), [this] { step(-1); });
    addButton(tr("Step"), tr("The grid that started next, and why it could (F10)"), [this] { step(1); });
    addButton(tr("Save…"), tr("As a Chrome trace for Perfetto, or the timeline as a picture"), [this] {
        save(QFileDialog::getSaveFileName(this, tr("Save the trace"), "trace.json",
                                          tr("Chrome trace (*.json);;Timeline (*.svg *.png)")));
    });
    auto* beside = new QSplitter;
    beside->addWidget(tree_);
    beside->addWidget(timeline_);
    beside->setSizes({4500, 5500});
    column().addWidget(beside, 1);

    const auto choose = [this](int grid) {
        select(grid, false);
        markPlace(trace_->grids[grid].where);
    };
    connect(timeline_, &TimelineView::gridChosen, this, choose);
    connect(tree_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& row) {
                if (!row.isValid() || isSelecting_)
                    return;
                timeline_->select(model_.gridAt(row), false);
                markPlace(trace_->grids[model_.gridAt(row)].where);
            });
    reset();
    connect(&bench.tabs(), &EditorTabs::stateChanged, this, &LaunchesPane::followCursor);
}

void LaunchesPane::onCleared() {
    reset();
}

bool LaunchesPane::showReport(const AnyReport& report) {
    if (std::shared_ptr<const Trace> trace = traceIn(report))
        setTrace(std::move(trace), commonPart(report).findings);
    return traceIn(report) != nullptr;
}

/// The keyboard stays where it is, so that the arrow keys go on through the tree.
void LaunchesPane::markPlace(const Location& where) const {
    if (where.file == currentDocument().name())
        currentDocument().editor().setLinkedLines({where.line - 1}, true);
}

void LaunchesPane::followCursor() {
    const Document* document = bench().tabs().current();
    if (document && document->editor().marginNotes().contains(document->editor().cursorLine()))
        selectLine({document->name(), document->editor().cursorLine() + 1});
}

void LaunchesPane::reset() {
    trace_.reset();
    showNotice(tr("Trace shows here every grid that the host and the kernels launch."));
}

void LaunchesPane::setTrace(std::shared_ptr<const Trace> trace, const Findings& findings) {
    trace_ = std::move(trace);
    order_ = startingOrder(*trace_);
    timeline_->setTrace(trace_);
    model_.setTrace(trace_, [this](const GridRecord& grid) { return timeline_->painter().colorOf(grid); });
    remark_->setText(qt(describeTrace(*trace_)));
    const std::shared_ptr<const Build>& build = bench().build();
    merge_->setVisible(summarize(*trace_).depth > 0 && build && build->experiment.hasBlock &&
                       !build->experiment.loop());
    // Opens the tree level by level, until it fills a screen.
    int rows = 0;
    for (std::deque<QModelIndex> open{{}}; !open.empty() && rows + model_.rowCount(open.front()) < 30;
         open.pop_front()) {
        tree_->expand(open.front());
        for (int row = 0; row < model_.rowCount(open.front()); ++row, ++rows)
            if (const QModelIndex child = model_.index(row, 0, open.front());
                !child.data().toString().contains(u'×'))
                open.push_back(child);
    }
    for (const int grid : model_.markGridsOf(findings))
        if (trace_->depths[grid] <= kDeepestToOpen)
            for (QModelIndex row = model_.indexOf(grid).parent(); row.isValid(); row = row.parent())
                tree_->expand(row);
    fitColumns(*tree_);
    for (const int timed : {3, 4})
        tree_->setColumnHidden(timed, !trace_->hasTimes);
    tree_->setColumnWidth(0, std::max(tree_->columnWidth(0), 220));
    showContent();
}

void LaunchesPane::select(int grid, bool isStep) {
    timeline_->select(grid, isStep);
    const QScopedValueRollback selecting(isSelecting_, true);
    if (trace_->depths[grid] <= kDeepestToOpen)
        tree_->setCurrentIndex(model_.indexOf(grid));
    remark_->setText(
        qt(isStep ? fmt::format("{} of {}. {}", std::ranges::find(order_, grid) - order_.begin() + 1,
                                withCommas(order_.size()), explainStart(*trace_, grid))
                  : describeTrace(*trace_)));
}

void LaunchesPane::step(int direction) {
    if (!trace_ || order_.empty())
        return;
    const auto current = std::ranges::find(order_, timeline_->view().selected);
    const int grid =
        order_[current == order_.end()
                   ? 0
                   : (current - order_.begin() + direction + std::ssize(order_)) % std::ssize(order_)];
    select(grid, true);
    markPlace(trace_->grids[grid].where);
}

void LaunchesPane::selectLine(const Location& where) {
    const auto isThere = [&where](const GridRecord& grid) {
        return grid.where.line == where.line && grid.where.file == where.file;
    };
    if (!trace_ || (timeline_->view().selected >= 0 && isThere(trace_->grids[timeline_->view().selected])))
        return;
    if (const auto found = std::ranges::find_if(trace_->grids, isThere); found != trace_->grids.end())
        select(static_cast<int>(found - trace_->grids.begin()), false);
}

void LaunchesPane::save(const QString& path) {
    if (path.isEmpty())
        return;
    const std::string name = path.toStdString();
    const Status saved = isChartFileName(name) ? saveTimeline(trace_, name, timeline_->view())
                                               : writeFileAtomically(name, toChromeTrace(*trace_));
    remark_->setText(saved ? tr("Saved as %1.").arg(path) : qt(saved.error()[0].message));
}

}  // namespace kernellab
