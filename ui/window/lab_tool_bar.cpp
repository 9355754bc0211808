#include "ui/window/lab_tool_bar.h"

#include "ui/kit/icons.h"
#include "ui/kit/plain_text.h"
#include "ui/window/device_box.h"

#include <QCheckBox>
#include <QLayout>

#include <algorithm>

namespace kernellab {
namespace {

QAction* makeJobAction(const QIcon& icon, const QString& text, const QKeySequence& key, const QString& help,
                       QObject* parent) {
    auto* action = new QAction(icon, text, parent);
    action->setShortcut(key);
    action->setToolTip(QString("%1 (%2)").arg(help, key.toString()));
    return action;
}

}  // namespace

LabToolBar::LabToolBar(Workbench& bench, EditorTabs& tabs, QWidget* parent)
    : QToolBar(tr("Lab"), parent),
      run(makeJobAction(runIcon(), tr("&Run"), Qt::Key_F5, tr("Run the [[launch]] list"), this)),
      compare(makeJobAction(compareIcon(), tr("&Compare"), Qt::Key_F6,
                            tr("Time the [loop] in every way of looping, or the launches merged"), this)),
      trace(makeJobAction(traceIcon(), tr("Tr&ace"), Qt::Key_F9, tr("Run, and show every launch"), this)),
      stop(makeJobAction(stopIcon(), tr("&Stop"), Qt::SHIFT | Qt::Key_F5, tr("Stop the run or the build"),
                         this)),
      bench_(bench), tabs_(tabs), arch_(new ArchBox), cuda_(new QComboBox), rdc_(new QCheckBox("-rdc")),
      devrt_(new QCheckBox("cudadevrt")) {
    setObjectName("lab");
    setMovable(false);
    toggleViewAction()->setVisible(false);
    setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    setIconSize({16, 16});
    layout()->setSpacing(6);
    rdc_->setToolTip(tr("Compile relocatable device code, which device launches need"));
    devrt_->setToolTip(tr("Link the device runtime library, which device launches need"));

    cuda_->setAccessibleName(tr("CUDA toolkit"));
    cuda_->setToolTip(tr("The toolkit that builds. Auto takes the one that suits the arch and the driver."));
    cuda_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    cuda_->addItem(tr("Auto"), 0);
    for (const int major : cudaMajors())
        cuda_->addItem(QString::number(major), major);
    addActions({run, compare, trace, stop});
    addSeparator();
    for (QWidget* widget : std::initializer_list<QWidget*>{labelFor(arch_, tr("&Arch")), arch_,
                                                           labelFor(cuda_, tr("C&UDA")), cuda_, rdc_, devrt_})
        addWidget(widget);
    addSeparator();
    auto* device = new DeviceBox(bench_.runs());
    addWidget(labelFor(device, tr("Dev&ice")));
    addWidget(device);

    connect(run, &QAction::triggered, this, [this] { bench_.start(JobKind::Run); });
    connect(compare, &QAction::triggered, this, [this] { bench_.start(JobKind::Compare); });
    connect(trace, &QAction::triggered, this, [this] { bench_.start(JobKind::Trace); });
    connect(stop, &QAction::triggered, &bench_, &Workbench::stop);
    connect(arch_, &ArchBox::chosen, &bench_, &Workbench::setArch);
    connect(cuda_, &QComboBox::activated, this, [this] { bench_.setCuda(cuda_->currentData().toInt()); });
    connect(rdc_, &QCheckBox::clicked, &bench_, &Workbench::setRdc);
    connect(devrt_, &QCheckBox::clicked, &bench_, &Workbench::setDevrt);

    connect(&bench_, &Workbench::archsKnown, this, [this](const std::vector<int>& sms) {
        arch_->setArchs(sms, bench_.runs().gpu().value_or(GpuTarget()).sm);
    });
    connect(&bench_, &Workbench::built, this, &LabToolBar::showChoices);
    connect(&bench_, &Workbench::cleared, this, &LabToolBar::showChoices);
    connect(&bench_, &Workbench::runningChanged, this, &LabToolBar::enableActions);

    enableActions();
}

void LabToolBar::showChoices() {
    const Overrides& overrides = tabs_.program()->overrides;
    cuda_->setCurrentIndex(cuda_->findData(overrides.cuda));
    const bool knowsChoice = bench_.build() && overrides.cuda == 0;
    cuda_->setItemText(0, knowsChoice ? tr("Auto: %1").arg(qt(cudaVersionOf(*bench_.build()))) : tr("Auto"));
    rdc_->setChecked(overrides.rdc);
    devrt_->setChecked(overrides.devrt);
    if (!overrides.arch.empty() && !parseArch(overrides.arch))
        arch_->display(qt(overrides.arch));
    else if (bench_.build())
        arch_->display(qt(bench_.build()->arch.name()));
    else if (arch_->arch().isEmpty())
        arch_->display(qt(Arch().name()));
}

void LabToolBar::enableActions() {
    for (QAction* job : {run, compare, trace})
        job->setEnabled(!bench_.isRunning());
    stop->setEnabled(bench_.canStop());
}

}  // namespace kernellab
