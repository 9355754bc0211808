#include "ui/panes/guide/bench_findings_pane.h"
#include "core/lab/session/debugger.h"
#include <QBoxLayout>
#include <QPushButton>

namespace kernellab {

BenchFindingsPane::BenchFindingsPane(Workbench& bench) : WorkbenchObserver(bench) {
    connect(this, &FindingsPane::placeChosen, &bench.tabs(), &EditorTabs::reveal);
    connect(this, &FindingsPane::remedyChosen, &bench, &Workbench::apply);
    auto* debug = new QPushButton(tr("Debug this"));
    buttons().insertWidget(0, debug);
    debug->hide();
    connect(this, &FindingsPane::currentChanged, debug,
            [this, debug] { debug->setVisible(current() && canBeDebugged(*current())); });
    connect(debug, &QPushButton::clicked, this, [this] { emit debuggingWanted(Finding(*current())); });
}

void BenchFindingsPane::onFindingsChanged() {
    setFindings(bench().findings());
    setWindowTitle(findings().empty() ? tr("Findings") : tr("Findings (%1)").arg(findings().size()));
}

}  // namespace kernellab
