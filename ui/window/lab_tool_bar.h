#pragma once

#include "ui/window/arch_box.h"
#include "ui/workbench/workbench.h"

#include <QAction>
#include <QToolBar>

class QCheckBox;

namespace kernellab {

/// What to build for, where to run, and the actions that do so.
class LabToolBar : public QToolBar {
    Q_OBJECT
public:
    LabToolBar(Workbench& bench, EditorTabs& tabs, QWidget* parent = nullptr);

    QAction* const run;
    QAction* const compare;
    QAction* const trace;
    QAction* const stop;

private:
    void showChoices();

    void enableActions();

    Workbench& bench_;
    EditorTabs& tabs_;
    ArchBox* arch_;
    QComboBox* cuda_;
    QCheckBox* rdc_;
    QCheckBox* devrt_;
};

}  // namespace kernellab
