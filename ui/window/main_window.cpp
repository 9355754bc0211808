#include "ui/window/main_window.h"

#include "core/lab/session/samples.h"
#include "ui/kit/icons.h"
#include "ui/kit/plain_text.h"
#include "ui/panes/code/build_listings.h"
#include "ui/panes/guide/bench_findings_pane.h"
#include "ui/panes/guide/learn_pane.h"
#include "ui/panes/results/buffers_pane.h"
#include "ui/panes/results/debug_pane.h"
#include "ui/panes/results/launches_pane.h"
#include "ui/panes/results/timing_pane.h"
#include "ui/window/check_button.h"
#include "ui/window/menus.h"
#include "ui/window/pane_list.h"
#include "ui/window/report_pictures.h"
#include "ui/window/stage_strip.h"

#include <QApplication>
#include <QBoxLayout>
#include <QCloseEvent>
#include <QDockWidget>
#include <QProgressBar>
#include <QRegularExpression>
#include <QScreen>
#include <QSettings>
#include <QStatusBar>
#include <QVBoxLayout>

namespace kernellab {

QSize MainWindow::firstSize(QSize screen, QSize available) {
    // A desktop may not tell of its panel, and none tells of the title bar.
    return QSize(1500, 960).boundedTo(screen - QSize(0, 64)).boundedTo(available - QSize(0, 32));
}

MainWindow::MainWindow(const QStringList& files, const Overrides& overrides, const RunOptions& options)
    : tabs_(new EditorTabs(overrides)), bench_(*tabs_, options), marks_(bench_),
      panes_(*this, makePanes(bench_)), links_(*tabs_, pane<PtxPane>(), pane<SassPane>()),
      toolBar_(new LabToolBar(bench_, *tabs_)) {
    setWindowIcon(applicationIcon());
    setAcceptDrops(true);
    setDockOptions(AllowTabbedDocks | AllowNestedDocks | GroupedDragging);
    setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    setDocumentMode(true);

    auto* centre = new QWidget;
    auto* column = new QVBoxLayout(centre);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addWidget(tabs_, 1);
    column->addWidget(remedyBanner_);
    setCentralWidget(centre);
    addToolBar(toolBar_);
    makeStatusBar();
    addMenus(*this);
    restoreLayout();
    connect(&bench_, &Workbench::findingsChanged, this, &MainWindow::offerRemedy);

    connect(tabs_, &EditorTabs::resultsChosen, this, [this] { panes_.makeRoomFor(pane<TimingPane>(), 42); });
    connect(tabs_, &EditorTabs::logChosen, this,
            [this](const QString& path) { explainLog().openFile(path); });
    connect(tabs_, &EditorTabs::binaryChosen, this, [this](const QString& path) { inspectBinary(path); });
    connect(&bench_, &Workbench::reported, this, [this](const AnyReport& report) {
        if (pane<DebugPane>().hasStepped() && pane<PtxPane>().isOnView())
            return;
        Pane& telling = mostTellingPane(panes_, report);
        telling.bringToFront();
        panes_.makeRoomFor(telling,
                           &telling == &pane<TimingPane>() || &telling == &pane<LaunchesPane>() ? 42 : 28);
    });
    connect(&pane<BenchFindingsPane>(), &BenchFindingsPane::debuggingWanted, &pane<DebugPane>(),
            &DebugPane::debugFinding);
    connect(&pane<BuffersPane>(), &BuffersPane::writersWanted, &pane<DebugPane>(), &DebugPane::listWrites);
    // A stop shows in the Debug pane, so nothing has made room for its buffers.
    connect(
        static_cast<QDockWidget*>(pane<BuffersPane>().parentWidget()), &QDockWidget::visibilityChanged, this,
        [this](bool isShown) {
            if (isShown && pane<DebugPane>().stop())
                panes_.makeRoomFor(pane<BuffersPane>(), 28);
        },
        Qt::QueuedConnection);
    connect(&pane<LearnPane>(), &LearnPane::lessonShown, this,
            [this] { panes_.setApart(pane<LearnPane>()); });
    pane<LearnPane>().reopenLesson(QSettings().value("lesson").toString());
    if (files.isEmpty() && !QSettings().contains("layout"))
        pane<LearnPane>().bringToFront();
    tabs_->reopenTabs();
    // Results come last, since a new tab clears the panes.
    const QStringList results =
        files.filter(QRegularExpression("\\.json$", QRegularExpression::CaseInsensitiveOption));
    for (const QString& file : files)
        if (!results.contains(file))
            tabs_->open(file);
    if (!tabs_->current())
        tabs_->openText(defaultSample());
    for (const QString& file : results)
        tabs_->open(file);
    tabs_->zoom(0);
}

/// Child widgets outlive the members, and must not signal to them on their way out.
MainWindow::~MainWindow() {
    for (QWidget* child : findChildren<QWidget*>())
        child->blockSignals(true);
}

void MainWindow::saveReport(const QString& path) {
    if (path.isEmpty() || !bench_.build())
        return;
    ReportParts parts{.build = bench_.build()};
    std::vector<BufferHandle> buffers;
    for (const JobResult& result : TabResults::of(*tabs_->program()).all()) {
        if (!bench_.whyOutdated(result.build).isEmpty())
            continue;
        parts.add(result.report);
        buffers = commonPart(result.report).buffers;
    }
    const LearnPane& learn = pane<LearnPane>();
    parts.verdict = learn.presentVerdict();
    if (parts.verdict || learn.isAnswerOnView())
        parts.lesson = *learn.lesson();
    addPictures(parts);
    const auto write = [this, parts, path](const std::vector<BufferValues>& values) {
        ReportParts whole = parts;
        whole.values = values;
        bench_.builder().post(
            [whole, name = path.toStdString()] { return writeFileAtomically(name, toHtml(whole)); },
            [this, path](const Status& saved) {
                tabs_->banner().report(
                    saved ? Findings{{{}, Severity::Note, "Saved as " + path.toStdString() + "."}}
                          : saved.error());
            });
    };
    bench_.runs().withSession([buffers](Session& session) { return firstValuesOf(session, buffers); }, write);
}

void MainWindow::setLargeType(bool isOn) {
    QFont chosen = usualFont_;
    chosen.setPointSizeF(chosen.pointSizeF() * (isOn ? 1.5 : 1));
    QApplication::setFont(chosen);
}

LogWindow& MainWindow::explainLog() {
    auto* window = new LogWindow(this);
    window->setAttribute(Qt::WA_DeleteOnClose);
    window->show();
    window->log().setFocus();
    return *window;
}

ManualWindow& MainWindow::showManual(const QString& link) {
    auto* manual = findChild<ManualWindow*>();
    if (!manual)
        manual = new ManualWindow(this);
    manual->show();
    manual->raise();
    manual->activateWindow();
    manual->open(link);
    return *manual;
}

QString MainWindow::manualLinkHere() const {
    const auto linkTo = [](const Finding& finding) { return "findings.md#" + qt(finding.id.text()); };
    if (const auto& findings = pane<BenchFindingsPane>();
        findings.isAncestorOf(focusWidget()) && findings.current())
        return linkTo(*findings.current());
    for (const Panes::Dock& dock : panes_.docks())
        if (dock.pane->isAncestorOf(focusWidget()))
            return "window.md#" + dock.widget->windowTitle().section(' ', 0, 0).toLower();
    const Document& document = *tabs_->current();
    for (const Finding& finding : bench_.findings())
        if (document.isNamed(finding.where.file) && finding.where.line == document.editor().cursorLine() + 1)
            return linkTo(finding);
    return document.editor().isInSettings(document.editor().send(CodeView::SCI_GETCURRENTPOS))
               ? "experiments.md"
               : "window.md#editor";
}

BinaryWindow& MainWindow::inspectBinary(const QString& path) {
    auto* window = new BinaryWindow(bench_.runs().gpu().value_or(GpuTarget{.sm = kDefaultSm}), this);
    window->setAttribute(Qt::WA_DeleteOnClose);
    window->openFile(path);
    window->show();
    return *window;
}

void MainWindow::restoreLayout() {
    const QSettings settings;
    if (!restoreGeometry(settings.value("geometry").toByteArray()))
        resize(firstSize(screen()->size(), screen()->availableSize()));
    panes_.restoreLayout(settings.value("layout").toByteArray());
}

void MainWindow::makeStatusBar() {
    auto* strip = new StageStrip;
    auto* progress = new QProgressBar;
    QLabel* activity = plainLabel();
    QLabel* cursor = plainLabel();
    progress->setFixedSize(140, fontMetrics().height());
    progress->setTextVisible(false);
    progress->hide();
    statusBar()->addWidget(strip, 1);
    statusBar()->addPermanentWidget(new CheckButton(bench_));
    for (QWidget* widget : std::initializer_list<QWidget*>{activity, progress, cursor})
        statusBar()->addPermanentWidget(widget);

    connect(&bench_, &Workbench::cleared, strip, [strip] { strip->showBuild({}, {}); });
    connect(&bench_, &Workbench::built, strip, [this, strip] {
        strip->showBuild(bench_.build()->program->compile, bench_.build()->program->link);
    });
    connect(&bench_, &Workbench::reported, strip, [strip](const AnyReport& report) {
        strip->showRun(commonPart(report).load, commonPart(report).run);
    });
    connect(&bench_, &Workbench::runningChanged, progress, [this, progress, activity] {
        progress->setRange(0, 0);
        progress->setVisible(bench_.isRunning());
        activity->clear();
    });
    connect(&bench_.runs(), &RunController::progressed, progress, [progress, activity](const Progress& now) {
        progress->setRange(0, now.fraction < 0 ? 0 : 1000);
        progress->setValue(static_cast<int>(now.fraction * 1000));
        activity->setText(qt(now.text));
    });
    connect(tabs_, &EditorTabs::stateChanged, cursor, [this, cursor] {
        const Document* document = tabs_->current();
        if (!document)
            return;
        int line = 0;
        int index = 0;
        document->editor().getCursorPosition(&line, &index);
        cursor->setText(tr("  Line %1, column %2    ").arg(line + 1).arg(index + 1) + document->format());
        setWindowTitle(
            document->title() + (document->isModified() ? "*" : "") +
            (tabs_->program() == document ? QString() : tr(", part of %1").arg(tabs_->program()->title())) +
            " - Kernel Lab");
    });
}

void MainWindow::offerRemedy() {
    for (const Finding& finding : bench_.findings())
        if (finding.remedy && (finding.severity != Severity::Note || finding.id == "no-experiment"_id ||
                               finding.id == "python-source"_id || finding.id == "no-toolkit"_id))
            return remedyBanner_->present(
                finding.severity, qt(finding.message),
                {{qt(finding.remedy->label), [this, remedy = *finding.remedy] { bench_.apply(remedy); }}});
    remedyBanner_->hide();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!tabs_->prepareToQuit())
        return event->ignore();
    QSettings settings;
    settings.setValue("geometry", saveGeometry());
    settings.setValue("layout", panes_.layout());
    const Lesson* lesson = pane<LearnPane>().lesson();
    settings.setValue("lesson", lesson ? qt(lesson->title) : QString());
    bench_.stop();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!droppedFiles(*event).isEmpty())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    for (const QString& path : droppedFiles(*event))
        tabs_->open(path);
}

}  // namespace kernellab
