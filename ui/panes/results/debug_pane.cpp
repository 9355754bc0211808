#include "ui/panes/results/debug_pane.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/lab/report/debug_formats.h"
#include "ui/kit/colors.h"
#include "ui/kit/plain_text.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>
#include <QTabWidget>
#include <QToolButton>
#include <QTreeWidget>

namespace kernellab {
namespace {

QTreeWidget* makeDebugTree(const QString& name, const QStringList& columns) {
    auto* tree = new QTreeWidget;
    tree->setAccessibleName(name);
    tree->setHeaderLabels(columns);
    tree->setFrameShape(QFrame::NoFrame);
    tree->setUniformRowHeights(true);
    tree->setRootIsDecorated(false);
    return tree;
}

void addValueItem(QTreeWidgetItem& parent, const DebugValue& value) {
    auto* item = new QTreeWidgetItem(&parent, {qt(value.name), qt(value.text), qt(value.type)});
    item->setToolTip(1, plainToolTip(qt(value.text)));
    if (value.kind == DebugValue::Kind::Unknown)
        item->setForeground(1, colors().faint);
    for (const DebugValue& part : value.parts)
        addValueItem(*item, part);
}

QString lineAndFile(const Location& where) {
    return where.line > 0 ? qt(fs::path(where.file).filename().string()) + ":" + QString::number(where.line)
                          : QString();
}

}  // namespace

DebugPane::DebugPane(Workbench& bench)
    : ResultPane(bench), heading_(plainLabel()), grids_(plainLabel()),
      otherAccess_(new QPushButton(tr("Go to the other access"))),
      variables_(makeDebugTree(tr("Variables"), {tr("Name"), tr("Value"), tr("Type")})),
      calls_(makeDebugTree(tr("Calls and launches"), {tr("Function"), tr("Line"), tr("Launched by")})),
      writes_(makeDebugTree(tr("Writes"), {tr("Change"), tr("Line"), tr("Grid"), tr("By")})),
      views_(new QTabWidget) {
    addMoves();
    heading_->setWordWrap(true);
    grids_->setWordWrap(true);
    QBoxLayout& row = addControls();
    row.addWidget(heading_, 1);
    row.addWidget(otherAccess_, 0, Qt::AlignTop);
    variables_->setRootIsDecorated(true);
    variables_->setColumnWidth(0, fontMetrics().averageCharWidth() * 16);
    variables_->setColumnWidth(1, fontMetrics().averageCharWidth() * 32);

    auto* picture = new QWidget;
    auto* pictureColumn = new QVBoxLayout(picture);
    pictureColumn->setContentsMargins(6, 2, 6, 2);
    pictureColumn->addWidget(block_);
    pictureColumn->addWidget(grids_);
    pictureColumn->addStretch();
    auto* scroller = new QScrollArea;
    scroller->setWidget(picture);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);
    views_->setDocumentMode(true);
    views_->addTab(scroller, tr("Block"));
    views_->addTab(calls_, tr("Calls"));
    views_->addTab(writes_, tr("Writes"));
    auto* split = new QSplitter(Qt::Vertical);
    split->addWidget(variables_);
    split->addWidget(views_);
    split->setSizes({5500, 4500});
    column().addWidget(split, 1);

    using Kind = DebugMove::Kind;
    connect(block_, &BlockView::threadChosen, this,
            [this](const ThreadId& thread) { start({.kind = Kind::Look, .thread = thread}); });
    connect(variables_, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
        if (item && !item->parent() && stop() &&
            std::exchange(across_, item->text(0).toStdString()) != across_)
            start({.kind = Kind::Look, .thread = stop()->at.thread});
    });
    connect(calls_, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
        if (item)
            showFrame(calls_->indexOfTopLevelItem(item));
    });
    connect(writes_, &QTreeWidget::itemActivated, this, [this](QTreeWidgetItem* item) {
        start({.kind = Kind::GoTo, .sighting = writers_.at(writes_->indexOfTopLevelItem(item))});
    });
    connect(otherAccess_, &QPushButton::clicked, this,
            [this] { start({.kind = Kind::GoTo, .sighting = *stop()->otherAccess}); });
    DebugPane::onCleared();
}

void DebugPane::addMoves() {
    using Kind = DebugMove::Kind;
    QBoxLayout& row = addControls();
    row.setSpacing(0);
    for (const auto& [kind, label, name, key] :
         {std::tuple(Kind::Continue, tr("Continue"), tr("Start, or &continue"), "F4"),
          {Kind::Over, tr("Over"), tr("Step &over"), "Ctrl+F10"},
          {Kind::Into, tr("Into"), tr("Step &into a call or a launch"), "Ctrl+F11"},
          {Kind::Out, tr("Out"), tr("Step o&ut"), "Ctrl+Shift+F11"},
          {Kind::Back, tr("Back"), tr("Step &back"), "Ctrl+Shift+F10"},
          {Kind::ContinueBack, tr("Reverse"), tr("Continue back&wards"), "Shift+F4"}}) {
        auto* action = new QAction(name, this);
        action->setIconText(label);
        action->setShortcut(QKeySequence(key));
        action->setToolTip(QString(name).remove('&') + " (" + key + ")");
        connect(action, &QAction::triggered, this, [this, chosen = kind] { start({.kind = chosen}); });
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setAutoRaise(true);
        row.addWidget(button);
        moves_ << action;
    }
    row.addStretch();
}

void DebugPane::start(DebugMove move) {
    if (!bench().canStart())
        return;
    const std::shared_ptr<const Build>& build = bench().build();
    for (const Document* document : bench().tabs().documents()) {
        // The compiler knows a header by the path that led to it.
        std::vector<std::string> files = document == bench().tabs().program() || !build
                                             ? std::vector{bench().tabs().program()->name()}
                                             : filesOf(build->request);
        const auto file = std::ranges::find_if(
            files, [document](const std::string& name) { return document->isNamed(name); });
        if (file != files.end())
            std::ranges::copy(document->margin().breakpoints(*file), std::back_inserter(move.breakpoints));
    }
    if (move.kind == DebugMove::Kind::List)
        move.breakpoints.clear();
    // With nothing to stop at, a start stops at the first line.
    if (move.kind == DebugMove::Kind::Continue && !stop() && move.breakpoints.empty())
        move.kind = DebugMove::Kind::Into;
    move.across = across_;
    lastMove_ = move.kind;
    beganAtAStop_ = stop() != nullptr;
    bench().startCustom([debugger = debugger_, move](Session& session, const Build& built,
                                                     const RunOptions& options,
                                                     const Control& control) -> AnyReport {
        return debugger->move(session, built, options, move, control);
    });
}

void DebugPane::debugFinding(const Finding& finding) {
    start({.kind = DebugMove::Kind::Fault, .finding = finding});
}

void DebugPane::listWrites(const std::string& buffer, std::uint64_t element) {
    start({.kind = DebugMove::Kind::List, .watches = {buffer + "[" + std::to_string(element) + "]"}});
}

void DebugPane::countLines() {
    start({.kind = DebugMove::Kind::List, .countsLines = true});
}

void DebugPane::onCleared() {
    debugger_ = std::make_shared<Debugger>();
    news_.reset();
    writes_->clear();
    markEditors(nullptr);
    showNotice(tr("Step through the kernels on the CPU simulator, forwards and backwards. A click on a "
                  "line's number sets a "
                  "breakpoint, and a right click chooses its threads."),
               {tr("Start debugging (F4)"), [this] { start({}); }});
}

void DebugPane::onOutdatedChanged() {
    ResultPane::onOutdatedChanged();
    if (!outdated().isEmpty())
        markEditors(nullptr);
}

bool DebugPane::showReport(const AnyReport& report) {
    const auto* run = std::get_if<RunReport>(&report);
    if (!run || !run->debug) {
        if (news_)
            onCleared();
        return false;
    }
    news_ = run->debug;
    showStop();
    if (lastMove_ == DebugMove::Kind::List && news_->counts.empty())
        showWrites(*run);
    else if (lastMove_ == DebugMove::Kind::List)
        showCounts();
    showContent();
    return true;
}

void DebugPane::showStop() {
    const QSignalBlocker quiet(calls_);
    calls_->clear();
    const DebugStop nowhere{};
    const DebugStop& here = stop() ? *stop() : nowhere;
    QString heading = tr("The run has ended. Back goes to its last line, and Continue starts again.");
    if (!here.cause.empty())
        heading = qt(here.cause[0].message);
    else if (stop() && here.frames.at(0).launcher.empty())
        heading =
            tr("Before line %1, in %2.").arg(QString::number(here.at.where.line), qt(describeWho(here.at)));
    else if (stop())
        heading = tr("Now %1 is in none of your lines.").arg(qt(describeWho(here.at)));
    heading_->setText(heading);
    otherAccess_->setVisible(here.otherAccess && !here.otherAccess->kernel.empty());
    for (const DebugFrame& frame : here.frames)
        new QTreeWidgetItem(calls_, {qt(frame.function), lineAndFile(frame.where), qt(frame.launcher)});
    calls_->setCurrentItem(calls_->topLevelItem(0));
    calls_->header()->resizeSections(QHeaderView::ResizeToContents);
    block_->setVisible(stop() != nullptr);
    block_->showStop(here);
    QStringList lines;
    for (const GridStanding& grid : here.grids)
        lines << tr("%1: %2 running, %3 queued, %4 done")
                     .arg(qt(shortName(grid.kernel)), qt(withCommas(grid.running)),
                          qt(withCommas(grid.queued)), qt(withCommas(grid.done)));
    if (stop())
        lines.prepend(across_.empty() ? tr("Choose a variable to see it in every thread.")
                                      : tr("Each cell shows its thread's '%1'.").arg(qt(across_)));
    grids_->setText(lines.join('\n'));
    showFrame(0);
}

void DebugPane::showFrame(int index) {
    const QSignalBlocker quiet(variables_);
    QSet<QString> expanded;
    for (int row = 0; row < variables_->topLevelItemCount(); ++row)
        if (variables_->topLevelItem(row)->isExpanded())
            expanded << variables_->topLevelItem(row)->text(0);
    variables_->clear();
    const DebugFrame* frame = stop() && index < std::ssize(stop()->frames) ? &stop()->frames[index] : nullptr;
    markEditors(frame);
    if (!frame)
        return;
    for (const DebugValue& variable : frame->variables) {
        addValueItem(*variables_->invisibleRootItem(), variable);
        QTreeWidgetItem* item = variables_->topLevelItem(variables_->topLevelItemCount() - 1);
        item->setExpanded(expanded.contains(item->text(0)));
        if (variable.name == across_)
            variables_->setCurrentItem(item);
    }
    // A step that ends in another tab's file shows it only once this result has been handed round.
    if (frame->where.line > 0)
        QTimer::singleShot(0, this, [this, where = frame->where] {
            QWidget* focused = window()->focusWidget();
            bench().tabs().reveal(where);
            if (isAncestorOf(focused))
                focused->setFocus();
            if (stop() && calls_->currentItem())
                markEditors(&stop()->frames.at(calls_->indexOfTopLevelItem(calls_->currentItem())));
        });
}

void DebugPane::markEditors(const DebugFrame* frame) {
    for (const Document* document : bench().tabs().documents()) {
        const bool isHere = frame && frame->where.line > 0 && document->isNamed(frame->where.file);
        document->margin().showStop(isHere ? std::optional(frame->where.line) : std::nullopt);
        document->editor().valueOfName = nullptr;
        if (isHere)
            document->editor().valueOfName = [news = news_, frame](const QString& name) {
                const auto found = std::ranges::find(frame->variables, name.toStdString(), &DebugValue::name);
                return found == frame->variables.end() ? QString() : name + " = " + qt(found->text);
            };
    }
}

void DebugPane::showWrites(const RunReport& report) {
    writes_->clear();
    writers_.clear();
    for (const WatchedWrite& write : news_->writes) {
        const std::optional<int> grid = traceIdOf(write.at, report);
        new QTreeWidgetItem(writes_, {qt(describeChange(write, report)), QString::number(write.at.where.line),
                                      grid ? QString::number(*grid) : QString(), qt(describeWho(write.at))});
        writers_.push_back(write.at);
    }
    writes_->header()->resizeSections(QHeaderView::ResizeToContents);
    views_->setCurrentWidget(writes_);
    if (news_->writes.empty() && report.ok())
        heading_->setText(tr("No kernel wrote that element, unless one of [[setup]] did."));
    else if (!news_->writes.empty())
        heading_->setText(tr("%1[%2] had %3. Open one to go to its moment.")
                              .arg(qt(bufferOf(news_->writes[0], report).name),
                                   QString::number(news_->writes[0].watch.element),
                                   qt(counted(news_->writes.size(), "write"))));
}

void DebugPane::showCounts() {
    for (const Document* document : bench().tabs().documents()) {
        std::map<int, QString> notes;
        for (const LineCount& count : news_->counts)
            if (count.executions > 0 && document->isNamed(count.where.file))
                notes[count.where.line - 1] = qt(describe(count));
        document->editor().setMarginNotes(std::move(notes));
    }
    heading_->setText(tr("The margin has how often a warp began each line, its active lanes on average, and "
                         "the 32-byte sectors for "
                         "each request to global memory. These are counts of the -G build, and no times."));
}

}  // namespace kernellab
