#include "ui/window/panes.h"

#include "core/build/disassembler.h"
#include "ui/widgets/plain_text.h"

#include <QDockWidget>
#include <QMainWindow>
#include <algorithm>

namespace kernellab {
namespace {

constexpr int kRightDocks = 4;

QDockWidget* dockOf(QWidget* pane) {
    return static_cast<QDockWidget*>(pane->parentWidget());
}

}  // namespace

Panes::Panes(QMainWindow& window, Workbench& bench, EditorTabs& tabs)
    : ptx(new ListingPane("PTX")), sass(new ListingPane("SASS")), symbols(new SymbolsPane),
      form(new FormPane), findings(new FindingsPane), output(new OutputPane),
      buffers(new BuffersPane(std::bind_front(&RunController::read, &bench.runs()))), timing(new TimingPane),
      window_(window), bench_(bench), tabs_(tabs) {
    addDock(ptx, "ptx", tr("PTX"));
    addDock(sass, "sass", tr("SASS"));
    addDock(symbols, "symbols", tr("Symbols"));
    addDock(form, "form", tr("Run"));
    addDock(findings, "findings", tr("Findings"));
    addDock(output, "output", tr("Output"));
    addDock(buffers, "buffers", tr("Buffers"));
    addDock(timing, "timing", tr("Timing"));

    connect(&bench_, &Workbench::cleared, this, &Panes::clear);
    connect(&bench_, &Workbench::built, this, &Panes::showBuild);
    connect(&bench_, &Workbench::findingsChanged, this, &Panes::showFindings);
    connect(&bench_, &Workbench::reported, this, &Panes::showReport);
    connect(&bench_, &Workbench::sassReady, sass, &ListingPane::setListing);
    connect(&bench_, &Workbench::sassMissing, this, &Panes::explainMissingSass);
    connect(dockOf(sass), &QDockWidget::visibilityChanged, this, [this](bool visible) {
        sassIsOnView_ = visible;
        refreshSass();
    });
    connect(&bench_, &Workbench::compared, this, [this](const Comparison& soFar) {
        timing->setComparison(soFar);
        // Once, so that the user can look at another pane during a long sweep.
        if (!std::exchange(timingWasRaised_, true))
            raise(timing);
    });
    connect(&bench_, &Workbench::runningChanged, this, [this] { timingWasRaised_ = false; });
    connect(form, &FormPane::edited, this, [this](const std::string& source, const FormPane::Edit& edit) {
        // The places hold only for the text that the form was made from.
        if (Document& document = *tabs_.current(); document.source().text == source)
            document.editor().replaceBytes(edit(document.editor().bytes()));
    });
    connect(timing, &TimingPane::codeChosen, &tabs_, &EditorTabs::openText);
    connect(&tabs_, &EditorTabs::resultsChosen, this, [this](const QString& path) {
        timing->open(path);
        raise(timing);
    });
    connect(findings, &FindingsPane::placeChosen, &tabs_, &EditorTabs::reveal);
    connect(findings, &FindingsPane::remedyChosen, &bench_, &Workbench::apply);
    connect(symbols, &SymbolsPane::symbolChosen, this, [this](const Symbol& symbol) {
        ptx->selectFunction(symbol.name);
        sass->selectFunction(symbol.name);
        tabs_.reveal(symbol.where);
    });
}

void Panes::addDock(QWidget* pane, const QString& id, const QString& title) {
    auto* dock = new QDockWidget(title, &window_);
    dock->setObjectName(id);
    dock->setWidget(pane);
    // The tab names the pane, and drags it. A title bar as well would take a line from each.
    const auto fitTitle = [dock](bool floating) {
        delete dock->titleBarWidget();
        dock->setTitleBarWidget(floating ? nullptr : new QWidget);
    };
    connect(dock, &QDockWidget::topLevelChanged, this, fitTitle);
    fitTitle(false);
    docks_ << dock;
}

void Panes::resetLayout() {
    for (int i = 0; i < docks_.size(); ++i) {
        docks_[i]->setFloating(false);
        window_.addDockWidget(i < kRightDocks ? Qt::RightDockWidgetArea : Qt::BottomDockWidgetArea,
                              docks_[i]);
        if (i != 0 && i != kRightDocks)
            window_.tabifyDockWidget(docks_[i - 1], docks_[i]);
        docks_[i]->show();
    }
    raise(ptx);
    raise(findings);
    window_.resizeDocks({dockOf(ptx)}, {window_.width() / 2}, Qt::Horizontal);
    window_.resizeDocks({dockOf(findings)}, {window_.height() * 40 / 100}, Qt::Vertical);
}

void Panes::raise(QWidget* pane) {
    dockOf(pane)->show();
    dockOf(pane)->raise();
}

void Panes::clear() {
    const QString why = tabs_.current()->isHeld() ? tr("Not built yet.") : tr("Building…");
    for (Pane* pane : std::initializer_list<Pane*>{ptx, sass, symbols, form})
        pane->showNotice(why);
    output->reset();
    buffers->reset();
    timing->reset();
}

void Panes::showBuild() {
    const Program& program = *bench_.build()->program;
    form->setBuild(bench_.build());
    sassIsOutOfDate_ = !program.units.empty();
    if (program.units.empty()) {
        // While the user types, the last listings are more use than empty panes.
        for (ListingPane* pane : {ptx, sass})
            pane->markOutOfDate(pane->notice().isEmpty() ? tr("From the last text that compiled")
                                                         : tr("The code does not compile: see Findings."));
        return symbols->showNotice(tr("The code does not compile: see Findings."));
    }
    ptx->setListing(program.ptxListing());
    symbols->setSymbols(program.symbols);
    if (const Status machineCode = requireMachineCode(program); !machineCode) {
        sassIsOutOfDate_ = false;
        return explainMissingSass(machineCode.error()[0]);
    }
    sass->markOutOfDate(tr("Disassembling…"));
    refreshSass();
}

/// nvdisasm takes ten times as long as a build, so it runs only for a pane that is on view.
void Panes::refreshSass() {
    if (sassIsOnView_ && std::exchange(sassIsOutOfDate_, false))
        bench_.disassemble();
}

void Panes::explainMissingSass(const Finding& why) {
    if (why.remedy)
        sass->showNotice(qt(why.message),
                         {qt(why.remedy->label), [this, remedy = *why.remedy] { bench_.apply(remedy); }});
    else
        sass->showNotice(qt(why.message + "\n" + why.fix).trimmed());
}

void Panes::showFindings() {
    Findings all = bench_.findings();
    Document& document = *tabs_.current();
    Findings here;
    std::ranges::copy_if(all, std::back_inserter(here), [&document](const Finding& finding) {
        return finding.where.file == document.name() && finding.where.line > 0;
    });
    document.editor().mark(here);
    dockOf(findings)->setWindowTitle(all.empty() ? tr("Findings") : tr("Findings (%1)").arg(all.size()));
    findings->setFindings(std::move(all));
}

void Panes::showReport(const Report& report) {
    output->setPrinted(report.printed);
    buffers->setBuffers(report.buffers, report.outputs);
    const bool hasChart = report.comparison && !report.comparison->rows.empty();
    if (hasChart)
        timing->setComparison(*report.comparison, report.recorded);
    if (hasChart && (report.ok() || report.run.state == StageReport::State::Done ||
                     hasFinding(report.findings, "stopped")))
        raise(timing);
    else if (!report.ok())
        raise(findings);
    else
        raise(report.printed.empty() && !report.buffers.empty() ? static_cast<QWidget*>(buffers) : output);
}

}  // namespace kernellab
