#include "ui/window/export_dialog.h"

#include "core/base/causes/causes.h"
#include "core/experiment/block/params.h"
#include "core/experiment/compare/strategies.h"
#include "core/experiment/compare/strategy_table.h"
#include "core/lab/export/project.h"
#include "ui/kit/plain_text.h"
#include "ui/window/main_window.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>

namespace kernellab {

void askToExport(MainWindow& window) {
    const std::shared_ptr<const Build> build = window.bench().build();
    Banner* banner = &window.tabs().banner();
    if (!build || !build->ok())
        return banner->present(Severity::Error, QDialog::tr("Only a program that builds can be exported."),
                               {{QDialog::tr("Dismiss"), [] {}}});

    QDialog dialog(&window);
    dialog.setWindowTitle(QDialog::tr("Export as a project"));
    dialog.setMinimumWidth(480);
    auto* what = new QComboBox;
    if (!build->experiment.launches().empty() || !build->experiment.loop())
        what->addItem(QDialog::tr("The [[launch]] list"));
    for (const std::string& strategy : strategyNames(
             {build->experiment, *build->program},
             resolveParams(build->experiment, build->request.overrides.assignments).value_or(Params())))
        what->addItem(qt(strategy), qt(strategy));
    if (!build->experiment.loop() && launchesChildren(*build->program))
        for (const std::string_view form : kMergedForms)
            what->addItem(qt(form), qt(form));
    auto* target = new QComboBox;
    target->addItems(
        {"CUDA C++ with CMake", "Driver API with a linked cubin", "CuPy", "PyCUDA", "PyTorch extension"});
    auto* folder = new QLineEdit(
        qt(canonicalName(fs::path(build->request.sources[0].name).replace_extension().string() + "-export")));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    auto* form = new QFormLayout(&dialog);
    form->addRow(QDialog::tr("&What"), what);
    form->addRow(QDialog::tr("&For"), target);
    form->addRow(QDialog::tr("&New folder"), folder);
    form->addRow(buttons);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    if (dialog.exec() != QDialog::Accepted)
        return;

    window.bench().builder().post(
        [build, strategy = what->currentData().toString().toStdString(),
         to = static_cast<ExportTarget>(target->currentIndex()),
         path = folder->text().toStdString()] { return exportProject(*build, strategy, to, path); },
        [banner, path = folder->text()](const Status& status) {
            banner->report(
                status ? Findings{{{},
                                   Severity::Note,
                                   "Exported to " + path.toStdString() + ". Its README says how to run it."}}
                       : status.error());
        });
}

}  // namespace kernellab
