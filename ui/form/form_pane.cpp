#include "ui/form/form_pane.h"

#include "core/experiment/form.h"
#include "ui/widgets/plain_text.h"

#include <QBoxLayout>
#include <QScrollBar>
#include <QTreeWidget>

namespace kernellab {

FormPane::FormPane(QWidget* parent) : Pane(parent), tree_(new QTreeWidget) {
    tree_->setAccessibleName(tr("The values of the block"));
    tree_->setHeaderLabels({tr("Key"), tr("Value (double-click or Enter to change)")});
    tree_->setFrameShape(QFrame::NoFrame);
    tree_->setAlternatingRowColors(true);
    tree_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    tree_->setColumnWidth(0, fontMetrics().averageCharWidth() * 30);
    column().addWidget(tree_);
    connect(tree_, &QTreeWidget::itemActivated, this, [this](QTreeWidgetItem* item) {
        if (settings_.contains(item))
            tree_->editItem(item, 1);
    });
    connect(tree_, &QTreeWidget::itemChanged, this, [this](const QTreeWidgetItem* item) {
        emit valueTyped(*settings_.at(item), build_->request.sources[0].text, item->text(1).toStdString());
    });
}

void FormPane::addRows(QTreeWidgetItem& parent, const Setting& table) {
    constexpr std::size_t kMostRows = 200;
    for (std::size_t i = 0; i < std::min(table.items.size(), kMostRows); ++i) {
        const Setting& setting = table.items[i];
        auto* row = new QTreeWidgetItem(
            &parent, {table.kind == Setting::Kind::Array ? QString::number(i + 1) : qt(setting.key)});
        if (const auto text = formText(setting, build_->request.sources[0].text)) {
            row->setText(1, qt(*text));
            row->setFlags(row->flags() | Qt::ItemIsEditable);
            settings_[row] = &setting;
        } else {
            addRows(*row, setting);
        }
    }
}

void FormPane::setBuild(std::shared_ptr<const Build> build) {
    const QSignalBlocker quiet(tree_);
    const int scrolled = tree_->verticalScrollBar()->value();
    const QPoint current = tree_->visualItemRect(tree_->currentItem()).center();
    tree_->clear();
    settings_.clear();
    build_ = std::move(build);
    if (!build_->experiment.hasBlock)
        return showNotice(tr("The values of the file's kernellab block can be changed here, once it has a "
                             "valid one: see Findings."));
    addRows(*tree_->invisibleRootItem(), build_->experiment.root);
    tree_->expandAll();
    tree_->doItemsLayout();
    tree_->verticalScrollBar()->setValue(scrolled);
    tree_->setCurrentItem(tree_->itemAt(current));
    showContent();
}

}  // namespace kernellab
