#include "ui/window/arch_box.h"

#include "core/code/binary/arch.h"
#include "ui/kit/plain_text.h"

#include <QAbstractItemView>
#include <QLineEdit>

namespace kernellab {

ArchBox::ArchBox(QWidget* parent) : QComboBox(parent) {
    setAccessibleName(tr("Arch"));
    setToolTip(tr("The GPU architecture to build for. You can also type one, such as sm_90a."));
    setEditable(true);
    setInsertPolicy(NoInsert);
    setCompleter(nullptr);
    setMaxVisibleItems(30);
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    setMinimumContentsLength(8);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    setMaximumWidth(fontMetrics().averageCharWidth() * 48);
    const auto choose = [this] {
        if (arch().isEmpty())
            display(displayed_);
        else if (arch() != displayed_)
            emit chosen(displayed_ = arch());
    };
    connect(this, &QComboBox::activated, this, choose);
    connect(lineEdit(), &QLineEdit::editingFinished, this, choose);
}

/// Typing then replaces the arch. Queued, since the click that gave the focus also moves the cursor.
void ArchBox::focusInEvent(QFocusEvent* event) {
    QComboBox::focusInEvent(event);
    QMetaObject::invokeMethod(lineEdit(), &QLineEdit::selectAll, Qt::QueuedConnection);
}

QString ArchBox::arch() const {
    return currentText().trimmed().section(' ', 0, 0);
}

void ArchBox::setArchs(const std::vector<int>& sms, int gpuSm) {
    clear();
    for (const bool isVirtual : {false, true}) {
        if (isVirtual)
            insertSeparator(count());
        for (const int sm : sms) {
            const QString name = qt(Arch{sm, isVirtual}.name());
            const QString about =
                isVirtual ? tr("PTX only") : qt(gpuNames(sm)) + (sm == gpuSm ? tr(" (this GPU)") : QString());
            addItem(name + "  " + about, name);
        }
    }
    view()->setMinimumWidth(view()->sizeHintForColumn(0) + 24);
    display(displayed_);
}

void ArchBox::display(const QString& arch) {
    displayed_ = arch;
    if (lineEdit()->hasFocus() && lineEdit()->isModified() && this->arch() != arch && !this->arch().isEmpty())
        return;  // The user is typing another.
    setCurrentIndex(findData(arch));
    setEditText(currentIndex() < 0 ? arch : itemText(currentIndex()));
    lineEdit()->setCursorPosition(0);
}

}  // namespace kernellab
