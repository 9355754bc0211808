#include "ui/workbench/main_dialog.h"

#include "ui/kit/plain_text.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QProcess>
#include <QPushButton>

namespace kernellab {
namespace {

constexpr const char* kArgumentsProperty = "mainArguments";
constexpr const char* kInputProperty = "mainInput";

bool showMainDialog(QWidget& parent, QObject& document, const fs::path& file) {
    QDialog dialog(&parent);
    dialog.setWindowTitle(QDialog::tr("Run main"));
    QLabel* caution = plainLabel(QDialog::tr("The host code of %1 will run with all your rights, and can "
                                             "read and change your files. Run it only if you trust it.")
                                     .arg(qt(file.filename().string())));
    caution->setWordWrap(true);
    auto* arguments = new QLineEdit(document.property(kArgumentsProperty).toString());
    auto* input = new QPlainTextEdit(document.property(kInputProperty).toString());
    input->setTabChangesFocus(true);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    auto* form = new QFormLayout(&dialog);
    form->addRow(caution);
    form->addRow(QDialog::tr("&Arguments"), arguments);
    form->addRow(QDialog::tr("Standard &input"), input);
    form->addRow(buttons);
    buttons->addButton(QDialog::tr("Run main"), QDialogButtonBox::AcceptRole)->setDefault(true);
    dialog.resize(dialog.fontMetrics().averageCharWidth() * 75, dialog.fontMetrics().height() * 16);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    if (dialog.exec() != QDialog::Accepted)
        return false;
    document.setProperty(kArgumentsProperty, arguments->text());
    document.setProperty(kInputProperty, input->toPlainText());
    return true;
}

}  // namespace

std::optional<MainOptions> askToRunMain(QWidget& parent, QObject& document, const std::string& name,
                                        bool asksAgain) {
    if ((asksAgain || !document.property(kArgumentsProperty).isValid()) &&
        !showMainDialog(parent, document, name))
        return std::nullopt;
    MainOptions options{.input = document.property(kInputProperty).toString().toStdString()};
    if (!options.input->empty() && !options.input->ends_with('\n'))
        *options.input += '\n';
    for (const QString& word : QProcess::splitCommand(document.property(kArgumentsProperty).toString()))
        options.arguments.push_back(word.toStdString());
    if (isFile(name))
        options.folder = fs::path(canonicalName(name)).parent_path();
    return options;
}

}  // namespace kernellab
