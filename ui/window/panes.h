#pragma once

#include "ui/buffers/buffers_pane.h"
#include "ui/findings/findings_pane.h"
#include "ui/form/form_pane.h"
#include "ui/listing/listing_pane.h"
#include "ui/output/output_pane.h"
#include "ui/symbols/symbols_pane.h"
#include "ui/timing/timing_pane.h"
#include "ui/window/workbench.h"

class QDockWidget;
class QMainWindow;

namespace kernellab {

/// Docks the panes in a window, and keeps them showing what the workbench has.
class Panes : public QObject {
    Q_OBJECT
public:
    Panes(QMainWindow& window, Workbench& bench, EditorTabs& tabs);

    const QList<QDockWidget*>& docks() const { return docks_; }
    void resetLayout();
    static void raise(QWidget* pane);

    ListingPane* const ptx;
    ListingPane* const sass;
    SymbolsPane* const symbols;
    FormPane* const form;
    FindingsPane* const findings;
    OutputPane* const output;
    BuffersPane* const buffers;
    TimingPane* const timing;

private:
    void addDock(QWidget* pane, const QString& id, const QString& title);
    void clear();
    void showBuild();
    void showFindings();
    void showReport(const Report& report);
    void refreshSass();
    void explainMissingSass(const Finding& why);

    QMainWindow& window_;
    Workbench& bench_;
    EditorTabs& tabs_;
    QList<QDockWidget*> docks_;
    bool sassIsOutOfDate_ = false;
    bool sassIsOnView_ = false;
    bool timingWasRaised_ = false;
};

}  // namespace kernellab
