#include "ui/panes/guide/findings_pane.h"

#include "core/base/causes/causes.h"
#include "core/base/text/strings.h"
#include "ui/kit/plain_text.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QItemSelectionModel>
#include <QPushButton>
#include <QSplitter>
#include <QTextBrowser>
#include <QTreeView>
#include <QUrl>

namespace kernellab {
namespace {

QString paragraph(const QString& html) {
    return "<p style='white-space:pre-wrap; margin:0 0 6px 0'>" + html + "</p>";
}

QString detailHtml(const Finding& finding) {
    const QString message = qt(finding.message).toHtmlEscaped();
    QString html = paragraph("<b>" + message.section('\n', 0, 0) + "</b>");
    if (message.contains('\n'))
        html += paragraph(message.section('\n', 1));
    // Several lines are something to paste.
    const QString fix = qt(finding.fix).toHtmlEscaped();
    if (!fix.isEmpty())
        html += paragraph(fix.contains('\n') ? "<code>" + fix + "</code>" : fix);
    for (std::size_t i = 0; i < finding.related.size(); ++i)
        html += paragraph(QString("<a href='#%1'>%2</a>: %3")
                              .arg(QString::number(i), shortPlace(finding.related[i].where).toHtmlEscaped(),
                                   qt(finding.related[i].message).toHtmlEscaped()));
    const Cause* cause = findCause(finding.id);
    if (cause && !cause->why.empty() && !contains(finding.message, cause->why))
        html += paragraph("<b>" + FindingsPane::tr("Why:") + "</b> " + qt(cause->why).toHtmlEscaped());
    if (cause && cause->fixes.contains("any") && !contains(finding.fix, cause->fixes.at("any")))
        html += paragraph("<b>" + FindingsPane::tr("Example:") + "</b>\n<code>" +
                          qt(cause->fixes.at("any")).toHtmlEscaped() + "</code>");
    return html;
}

}  // namespace

FindingsPane::FindingsPane(Qt::Orientation layout, QWidget* parent)
    : Pane(parent), list_(makeRowView(model_, tr("Findings"))), detail_(new QTextBrowser),
      remedy_(new QPushButton) {
    detail_->setAccessibleName(tr("The finding and its fix"));
    detail_->setFrameShape(QFrame::NoFrame);
    detail_->setOpenLinks(false);
    auto* side = new QWidget;
    side->setAutoFillBackground(true);
    side->setBackgroundRole(QPalette::Base);
    auto* sideColumn = new QVBoxLayout(side);
    sideColumn->setContentsMargins(6, 4, 6, 6);
    sideColumn->addWidget(detail_, 1);
    buttons_ = new QHBoxLayout;
    buttons_->addWidget(remedy_);
    buttons_->addStretch();
    sideColumn->addLayout(buttons_);
    auto* split = new QSplitter(layout);
    split->addWidget(list_);
    split->addWidget(side);
    split->setSizes(layout == Qt::Horizontal ? QList{5500, 4500} : QList{2000, 8000});
    column().addWidget(split);

    connect(list_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            &FindingsPane::showDetail);
    connect(list_, &QTreeView::clicked, this, &FindingsPane::chooseCurrent);
    connect(list_, &QTreeView::activated, this, &FindingsPane::chooseCurrent);
    // The signals carry copies: acting on one can replace the findings.
    connect(remedy_, &QPushButton::clicked, this, [this] { emit remedyChosen(Remedy(*current()->remedy)); });
    connect(detail_, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
        emit placeChosen(Location(current()->related.at(link.fragment().toUInt()).where));
    });
    setFindings({});
}

void FindingsPane::setFindings(Findings findings) {
    model_.setFindings(std::move(findings));
    if (model_.findings().empty())
        return showNotice(tr("No errors or warnings."));

    list_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    list_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    list_->setCurrentIndex(model_.index(0, 0));
    showContent();
}

const Finding* FindingsPane::current() const {
    return list_->currentIndex().isValid() ? &findings()[list_->currentIndex().row()] : nullptr;
}

void FindingsPane::showDetail() {
    const Finding* finding = current();
    detail_->setHtml(finding ? detailHtml(*finding) : QString());
    emit currentChanged();
    remedy_->setVisible(finding && finding->remedy);
    if (finding && finding->remedy)
        remedy_->setText(withoutMnemonic(qt(finding->remedy->label)));
}

void FindingsPane::chooseCurrent() {
    if (const Finding* finding = current())
        emit placeChosen(Location(finding->where));
}

void FindingsPane::step(int direction) {
    if (const int count = model_.rowCount(); count > 0)
        list_->setCurrentIndex(model_.index((list_->currentIndex().row() + direction + count) % count, 0));
    chooseCurrent();
}

}  // namespace kernellab
