#include "ui/panes/guide/form_pane.h"

#include "core/base/text/strings.h"
#include "core/experiment/block/form.h"
#include "core/experiment/compare/comparison.h"
#include "ui/kit/colors.h"
#include "ui/kit/plain_text.h"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QInputDialog>
#include <QMenu>
#include <QPushButton>
#include <QScrollBar>
#include <QTreeWidget>

#include <algorithm>

namespace kernellab {

FormPane::FormPane(Workbench& bench) : WorkbenchObserver(bench), tree_(new QTreeWidget) {
    tree_->setAccessibleName(tr("The run settings"));
    tree_->setHeaderLabels({tr("Key"), tr("Value (double-click or Enter to change)")});
    tree_->setFrameShape(QFrame::NoFrame);
    tree_->setAlternatingRowColors(true);
    tree_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    tree_->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
    auto* add = new QPushButton(tr("Add"));
    add->setMenu(new QMenu(add));
    fillAddMenu(*add->menu());
    auto* remove = new QPushButton(tr("Remove"));
    remove->setToolTip(tr("Remove the selected key or section from the run settings"));
    QBoxLayout& controls = addControls();
    controls.addWidget(add);
    controls.addWidget(remove);
    controls.addStretch();
    column().addWidget(tree_);

    connect(remove, &QPushButton::clicked, this, &FormPane::removeCurrent);
    connect(tree_, &QTreeWidget::itemActivated, this, [this](QTreeWidgetItem* item) {
        if (item->flags().testFlag(Qt::ItemIsEditable))
            tree_->editItem(item, 1);
    });
    connect(tree_, &QTreeWidget::itemChanged, this,
            [this](const QTreeWidgetItem* item) { takeTyped(*item); });
}

void FormPane::onCleared() {
    showNotice(whyNotBuilt());
    whenOnView({});
}

void FormPane::onBuilt(const std::shared_ptr<const Build>& build) {
    whenOnView([this, build] { setBuild(build); });
}

void FormPane::fillAddMenu(QMenu& menu) {
    menu.addAction(tr("&Param…"), this, [this] { addNamed("params", tr("New param"), "1"); });
    menu.addAction(tr("&Buffer…"), this,
                   [this] { addNamed("buffers", tr("New buffer"), R"({ type = "float", count = 1024 })"); });
    menu.addAction(tr("&Variable…"), this,
                   [this] { addNamed("variables", tr("A __device__ or __constant__ variable"), "{}"); });
    // The findings then say which kernel names and arguments would fit.
    const std::string launch = "kernel = \"\"\ngrid = 1\nblock = 1\nargs = []";
    const std::pair<QString, std::string> sections[] = {{tr("&Setup launch"), "[[setup]]\n" + launch},
                                                        {tr("&Launch"), "[[launch]]\n" + launch},
                                                        {tr("L&oop"), "[loop]\n" + launch + "\nsteps = 100"},
                                                        {tr("&Check"), "[[check]]\nbuffer = \"\""},
                                                        {tr("Li&mits"), "[limits]"}};
    for (const auto& section : sections) {
        QAction* action = menu.addAction(section.first, this, [this, toml = section.second] {
            request([toml](std::string_view text) { return withLinesAppended(text, toml); });
        });
        connect(&menu, &QMenu::aboutToShow, action, [this, action, toml = section.second] {
            action->setEnabled(!build_->experiment.root.find(between(toml, "[", "]")));
        });
    }
    QAction* ofStep = menu.addAction(tr("Launch in &each step"), this, [this, launch] {
        request([&](std::string_view text) {
            return withStepLaunchAdded(*build_->experiment.loop(), text, launch);
        });
    });
    connect(&menu, &QMenu::aboutToShow, ofStep,
            [this, ofStep] { ofStep->setEnabled(build_->experiment.loop()); });
}

void FormPane::addNamed(const std::string& section, const QString& title, const std::string& value) {
    const std::string name = QInputDialog::getText(this, title, tr("Name:")).trimmed().toStdString();
    const Setting* table = build_->experiment.root.find(section);
    if (isIdentifier(name) && !(table && table->find(toLower(name))))
        request([&](std::string_view text) {
            return withSectionValue(build_->experiment.root, text, section, name, value);
        });
}

void FormPane::takeTyped(const QTreeWidgetItem& item) {
    const Row& row = rows_.at(&item);
    const std::string typed = item.text(1).toStdString();
    request([&](std::string_view text) {
        return row.missingKey.empty() ? withFormText(*row.setting, text, typed)
                                      : withKeyAdded(*row.setting, text, row.missingKey, typed);
    });
}

void FormPane::removeCurrent() {
    if (const auto row = rows_.find(tree_->currentItem());
        row != rows_.end() && row->second.missingKey.empty())
        request([row](std::string_view text) { return withoutSetting(*row->second.setting, text); });
}

void FormPane::request(const Edit& edit) {
    // The places hold only for the text that the form was made from.
    if (Document& document = *bench().tabs().program();
        document.source().text == build_->request.sources[0].text)
        document.editor().replaceBytes(edit(document.editor().bytes()));
}

void FormPane::addRows(QTreeWidgetItem& parent, const Setting& table, const std::vector<std::string>& path) {
    constexpr std::size_t kMostRows = 200;
    const bool isList = table.kind == Setting::Kind::Array;
    for (std::size_t i = 0; i < std::min(table.items.size(), kMostRows); ++i) {
        const Setting& setting = table.items[i];
        auto* row = new QTreeWidgetItem(&parent, {isList ? QString::number(i + 1) : qt(setting.key)});
        // The tables of a list need not stand together, so they are removed one at a time.
        if (setting.kind != Setting::Kind::Array || (!path.empty() && toLower(setting.key) != "launch"))
            rows_[row] = {&setting};
        if (const auto text = formText(setting, build_->request.sources[0].text)) {
            row->setText(1, qt(*text));
            row->setFlags(row->flags() | Qt::ItemIsEditable);
            rows_[row] = {&setting};
            continue;
        }
        std::vector<std::string> inner = path;
        if (!isList)
            inner.push_back(setting.key);
        addRows(*row, setting, inner);
    }
    for (const std::string& key : missingKeys(table, path)) {
        auto* row = new QTreeWidgetItem(&parent, {qt(key)});
        row->setForeground(0, colors().faint);
        row->setFlags(row->flags() | Qt::ItemIsEditable);
        rows_[row] = {&table, key};
    }
}

void FormPane::setBuild(std::shared_ptr<const Build> build) {
    const QSignalBlocker quiet(tree_);
    const int scrolled = tree_->verticalScrollBar()->value();
    const QPoint current = tree_->visualItemRect(tree_->currentItem()).center();
    tree_->clear();
    rows_.clear();
    build_ = std::move(build);
    if (!build_->experiment.hasBlock)
        return showNotice(
            tr("The file's run settings can be changed here, once it has valid ones: see Findings."));
    addRows(*tree_->invisibleRootItem(), build_->experiment.root, {});
    tree_->expandAll();
    tree_->doItemsLayout();
    tree_->verticalScrollBar()->setValue(scrolled);
    tree_->setCurrentItem(tree_->itemAt(current));
    showContent();
}

}  // namespace kernellab
