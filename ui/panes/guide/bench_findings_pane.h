#pragma once

#include "ui/panes/guide/findings_pane.h"
#include "ui/workbench/observer.h"

namespace kernellab {

/// The findings of the workbench's build and last run.
class BenchFindingsPane : public FindingsPane, private WorkbenchObserver {
    Q_OBJECT

public:
    explicit BenchFindingsPane(Workbench& bench);

signals:
    void debuggingWanted(const Finding& finding);

private:
    void onFindingsChanged() override;
};

}  // namespace kernellab
