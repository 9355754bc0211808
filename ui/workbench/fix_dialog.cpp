#include "ui/workbench/fix_dialog.h"

#include "core/base/text/strings.h"
#include "core/lab/session/quick_fixes.h"
#include "ui/kit/code_view.h"
#include "ui/kit/plain_text.h"

#include <QBoxLayout>
#include <QDialog>
#include <QDialogButtonBox>
#include <QPushButton>

#include <algorithm>

namespace kernellab {

namespace {

std::string highlightDiff(std::string_view text) {
    std::string styles(text.size(), static_cast<char>(TextStyle::Plain));
    for (const std::string_view line : split(text, '\n')) {
        const TextStyle style = line.starts_with('+')   ? TextStyle::String
                                : line.starts_with('-') ? TextStyle::Directive
                                                        : TextStyle::Comment;
        std::fill_n(styles.begin() + (line.data() - text.data()), line.size(), static_cast<char>(style));
    }
    return styles;
}

}  // namespace

bool confirmFix(QWidget& parent, const Remedy& remedy, std::string_view text) {
    QDialog dialog(&parent);
    dialog.setWindowTitle(qt(remedy.label));
    dialog.resize(QSize(900, 440).boundedTo(parent.screen()->availableSize()));
    auto* view = new CodeView(highlightDiff);
    view->setAccessibleName(QDialog::tr("The change"));
    view->replaceBytes(previewOf(remedy, text));
    view->setReadOnly(true);
    view->setFocusPolicy(Qt::ClickFocus);
    view->setMarginLineNumbers(0, false);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    auto* column = new QVBoxLayout(&dialog);
    column->addWidget(plainLabel(QDialog::tr("%1. Ctrl+Z takes it back.").arg(qt(remedy.label))));
    column->addWidget(view, 1);
    column->addWidget(buttons);
    buttons->addButton(QDialog::tr("Apply"), QDialogButtonBox::AcceptRole)->setDefault(true);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    return dialog.exec() == QDialog::Accepted;
}

}  // namespace kernellab
