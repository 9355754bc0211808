#include "ui/panes/code/versus_pane.h"

#include "core/compiler/toolkit/toolkit.h"
#include "core/lab/assist/help.h"
#include "ui/kit/plain_text.h"
#include "ui/panes/code/assembly_highlighter.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QPushButton>
#include <QScrollBar>
#include <QSplitter>
#include <QTreeView>

#include <algorithm>

namespace kernellab {

VersusPane::VersusPane(Workbench& bench)
    : WorkbenchObserver(bench), other_(new QComboBox), kind_(new QComboBox), remark_(plainLabel()),
      table_(makeRowView(changes_, tr("Changes"))), sides_{new CodeView(highlightAssembly),
                                                           new CodeView(highlightAssembly)} {
    other_->setAccessibleName(tr("What to compare"));
    other_->setMaxVisibleItems(30);
    other_->addItem(tr("Before the last edit → now"), "before");
    other_->addItem(tr("Pinned → now"), "pinned");
    for (const auto& [label, variant] : {std::pair("-G", "debug"),
                                         {"fast math", "fast-math"},
                                         {"LTO", "lto"},
                                         {"24 registers", "registers=24"},
                                         {"32 registers", "registers=32"},
                                         {"64 registers", "registers=64"},
                                         {"128 registers", "registers=128"}})
        other_->addItem(tr("Now → with %1").arg(label), variant);
    for (const int sm : buildableSms())
        other_->addItem(tr("Now → for %1").arg(qt(Arch{sm}.name())), qt(Arch{sm}.name()));
    kind_->setAccessibleName(tr("Listing"));
    kind_->addItems({"SASS", "PTX"});
    auto* pin = new QPushButton(tr("Pin"));
    pin->setToolTip(tr("Keep this build, to compare later edits with"));
    QBoxLayout& controls = addControls();
    controls.addWidget(other_, 1);
    controls.addWidget(kind_);
    controls.addWidget(pin);
    remark_->setWordWrap(true);
    remark_->setMargin(6);
    auto* beside = new QSplitter;
    for (CodeView* side : sides_) {
        side->setReadOnly(true);
        side->setTabWidth(2);
        side->setAccessibleName(side == sides_[0] ? tr("The first build") : tr("The second build"));
        side->send(CodeView::SCI_SETUNDOCOLLECTION, 0);
        side->helpFor = [side](int line) {
            return qt(explainInstruction(side->text(line).trimmed().toStdString()));
        };
        connect(side->verticalScrollBar(), &QScrollBar::valueChanged,
                sides_[side == sides_[0] ? 1 : 0]->verticalScrollBar(), &QScrollBar::setValue);
        beside->addWidget(side);
    }
    column().addWidget(remark_);
    column().addWidget(table_);
    column().addWidget(beside, 1);
    for (QComboBox* box : {other_, kind_})
        connect(box, &QComboBox::currentIndexChanged, this, &VersusPane::refresh);
    connect(pin, &QPushButton::clicked, this, [this] {
        pinned_ = current_;
        other_->setCurrentIndex(other_->findData("pinned"));
        refresh();
    });
}

void VersusPane::onBuilt(const std::shared_ptr<const Build>& build) {
    remember(build);
    whenOnView([this] { refresh(); });
}

/// Also while the pane is out of view, so that it knows the build before.
void VersusPane::remember(const std::shared_ptr<const Build>& build) {
    if (!build->program->isLinked())
        return;
    if (current_ && (current_->program->sources[0].text != build->program->sources[0].text ||
                     describeOptions(*current_) != describeOptions(*build)))
        before_ = current_;
    current_ = build;
}

void VersusPane::onCleared() {
    showNotice(whyNotBuilt());
    whenOnView({});
    current_ = before_ = nullptr;
    worker_.cancel();
}

void VersusPane::refresh() {
    if (!current_)
        return showNotice(tr("Once the program links, it can be compared here with another build."));
    showContent();
    const std::string variant = other_->currentData().toString().toStdString();
    const bool isEarlier = variant == "before" || variant == "pinned";
    const std::shared_ptr<const Build> left = variant == "before"   ? before_
                                              : variant == "pinned" ? pinned_
                                                                    : current_;
    if (!left) {
        worker_.cancel();
        return present(fail(Finding{
            {},
            Severity::Note,
            variant == "before" ? "Edit the source, or choose other options above, to see what changes."
                                : "Press Pin to keep a build."}));
    }
    remark_->setText(tr("Comparing…"));
    remark_->setVisible(changes_.rowCount() == 0);
    worker_.replace(
        [left, now = current_, variant, isEarlier,
         usesPtx = kind_->currentIndex() == 1](const std::stop_token& stop) -> Result<Versus> {
            BuildRequest request = now->request;
            KL_CHECK(isEarlier ? Status() : applyVariant(request.overrides, variant));
            return compareBuilds(*left, isEarlier ? *now : *buildExperiment(request, stop), usesPtx, stop);
        },
        [this](const Result<Versus>& versus) { present(versus); });
}

void VersusPane::present(const Result<Versus>& versus) {
    remark_->setVisible(!versus);
    remark_->setText(versus || versus.error().empty() ? QString() : qt(versus.error()[0].message));
    const Versus shown = versus.value_or(Versus());
    changes_.setTable(changeTable(shown));
    fitColumns(*table_);
    table_->setVisible(!shown.changes.empty());
    table_->setFixedHeight(table_->header()->sizeHint().height() +
                           std::min(changes_.rowCount(), 4) * table_->sizeHintForRow(0) + 4);
    std::array<std::string, 2> texts;
    std::set<int> differing;
    for (int i = 0; i < std::ssize(shown.lines); ++i) {
        texts[0].append(shown.lines[i].left).append("\n");
        texts[1].append(shown.lines[i].right).append("\n");
        if (shown.lines[i].differs)
            differing.insert(differing.end(), i);
    }
    for (std::size_t side = 0; side < 2; ++side) {
        sides_[side]->replaceBytes(texts[side]);
        sides_[side]->setLinkedLines(differing, true);
    }
}

}  // namespace kernellab
