#include "ui/listing/listing_pane.h"

#include "core/base/demangle.h"
#include "ui/listing/assembly_highlighter.h"
#include "ui/widgets/plain_text.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>

namespace kernellab {

ListingPane::ListingPane(const QString& name, QWidget* parent)
    : Pane(parent), functions_(new QComboBox), lineInfo_(new QCheckBox(tr("Line info"))),
      outOfDate_(plainLabel()), view_(new CodeView(highlightAssembly)) {
    setObjectName(name);
    functions_->setAccessibleName(tr("Function"));
    functions_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    functions_->setMinimumContentsLength(16);
    lineInfo_->setToolTip(tr("Show which source line each instruction comes from"));
    outOfDate_->setForegroundRole(QPalette::PlaceholderText);
    view_->setAccessibleName(name);
    view_->setReadOnly(true);
    view_->setTabWidth(4);
    view_->send(CodeView::SCI_SETUNDOCOLLECTION, 0);
    QBoxLayout& controls = addControls();
    controls.addWidget(functions_, 1);
    controls.addWidget(outOfDate_);
    controls.addWidget(lineInfo_);
    column().addWidget(view_, 1);
    connect(functions_, &QComboBox::currentIndexChanged, this, [this] {
        showSelection();
        view_->setFirstVisibleLine(0);
    });
    connect(lineInfo_, &QCheckBox::toggled, this, &ListingPane::showSelection);
}

void ListingPane::setListing(Listing listing) {
    listing_ = std::move(listing);
    const QVariant chosen = functions_->currentData();
    const QSignalBlocker quiet(functions_);
    functions_->clear();
    functions_->addItem(tr("All functions"));
    for (const Listing::Part& part : listing_.parts)
        functions_->addItem(qt(demangle(part.symbol)), qt(part.symbol));
    functions_->setCurrentIndex(std::max(0, functions_->findData(chosen)));
    outOfDate_->clear();
    showSelection();
    showContent();
}

void ListingPane::markOutOfDate(const QString& reason) {
    if (notice().isEmpty())
        outOfDate_->setText(reason);
    else
        showNotice(reason);
}

void ListingPane::selectFunction(const std::string& symbol) {
    if (const int index = functions_->findData(qt(symbol)); index >= 0)
        functions_->setCurrentIndex(index);
}

void ListingPane::showSelection() {
    const std::string_view text = listing_.textOf(functions_->currentData().toString().toStdString());
    view_->replaceBytes(lineInfo_->isChecked() ? std::string(text) : withoutDebugLines(text));
}

}  // namespace kernellab
