#include "ui/buffers/buffers_pane.h"

#include "core/base/strings.h"
#include "ui/widgets/plain_text.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QHeaderView>
#include <QTableView>

namespace kernellab {

BuffersPane::BuffersPane(BufferReader reader, QWidget* parent)
    : Pane(parent), model_(std::move(reader)), names_(new QComboBox), element_(new QDoubleSpinBox),
      extent_(plainLabel()), table_(new QTableView) {
    names_->setAccessibleName(tr("Buffer"));
    names_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    element_->setAccessibleName(tr("Go to element"));
    element_->setDecimals(0);
    element_->setKeyboardTracking(false);
    extent_->setForegroundRole(QPalette::PlaceholderText);
    table_->setAccessibleName(tr("Values"));
    table_->setModel(&model_);
    table_->setFrameShape(QFrame::NoFrame);
    table_->setAlternatingRowColors(true);
    table_->setWordWrap(false);
    table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    table_->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    table_->verticalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);

    QBoxLayout& controls = addControls();
    controls.addWidget(names_);
    controls.addWidget(plainLabel(tr("Go to element")));
    controls.addWidget(element_);
    controls.addWidget(extent_, 1);
    column().addWidget(table_, 1);
    connect(names_, &QComboBox::currentIndexChanged, this, &BuffersPane::showBuffer);
    connect(element_, &QDoubleSpinBox::valueChanged, this, &BuffersPane::showElement);
    connect(&model_, &BufferModel::readFailed, this,
            [this](const QString& why) { showNotice(why + tr(" Run again to see them.")); });
    reset();
}

void BuffersPane::reset() {
    showNotice(tr("Run shows here what each of the [buffers] holds afterwards."));
}

void BuffersPane::setBuffers(std::vector<BufferHandle> buffers) {
    buffers_ = std::move(buffers);
    if (buffers_.empty())
        return reset();
    const QVariant chosen = names_->currentData();
    const QSignalBlocker quiet(names_);
    names_->clear();
    for (const BufferHandle& buffer : buffers_)
        names_->addItem(qt(buffer.name + ": " + buffer.type.name + " × " + withCommas(buffer.count)),
                        qt(buffer.name));
    names_->setCurrentIndex(std::max(0, names_->findData(chosen)));
    showBuffer();
    showContent();
}

void BuffersPane::showBuffer() {
    const BufferHandle& buffer = buffers_[names_->currentIndex()];
    const QSignalBlocker quiet(element_);
    element_->setMaximum(static_cast<double>(std::max<std::uint64_t>(buffer.count, 1) - 1));
    page_ = static_cast<std::uint64_t>(element_->value()) / BufferModel::kPageElements;
    const std::uint64_t first = page_ * BufferModel::kPageElements;
    QString extent = buffer.snapshot.empty() ? QString() : tr("As %1 left it. ").arg(qt(buffer.snapshot));
    if (buffer.count > BufferModel::kPageElements)
        extent += tr("Showing %1 to %2.")
                      .arg(qt(withCommas(first)),
                           qt(withCommas(std::min(buffer.count, first + BufferModel::kPageElements) - 1)));
    extent_->setText(extent);
    const bool isWide =
        std::ranges::any_of(buffer.type.fields, [](const Field& field) { return sizeOf(field.scalar) == 8; });
    table_->horizontalHeader()->setDefaultSectionSize(
        fontMetrics().horizontalAdvance(QString(isWide ? 23 : 14, '0')));
    model_.show(buffer, page_);
}

void BuffersPane::showElement() {
    const auto element = static_cast<std::uint64_t>(element_->value());
    if (element / BufferModel::kPageElements != page_)
        showBuffer();
    table_->setCurrentIndex(model_.indexOfElement(element));
}

}  // namespace kernellab
