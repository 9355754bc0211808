#include "ui/window/manual_window.h"

#include "core/base/text/embedded.h"
#include "core/base/text/strings.h"
#include "ui/kit/qt_string.h"

#include <QBoxLayout>
#include <QDesktopServices>
#include <QKeyEvent>
#include <QListWidget>
#include <QRegularExpression>
#include <QScreen>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

namespace kernellab {
namespace {

constexpr const char* kManualPages[] = {"tutorial",   "glossary", "window",   "command-line", "experiments",
                                        "programs",   "tracing",  "doctor",   "compare",      "merging",
                                        "debugging",  "export",   "gpus",     "classroom",    "teaching",
                                        "cpu-device", "races",    "findings", "figures"};

QString anchorOf(const QString& heading) {
    static const QRegularExpression kDropped("[^a-z0-9 _-]");
    return heading.toLower().remove(kDropped).replace(' ', '-');
}

/// Qt's Markdown leaves tables cramped and code unwrapped.
void tidyPage(QTextDocument& page) {
    for (QTextFrame* frame : page.rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            QTextTableFormat format = table->format();
            format.setCellPadding(4);
            format.setBorderCollapse(true);
            table->setFormat(format);
        }
    }
    for (QTextBlock block = page.begin(); block.isValid(); block = block.next()) {
        QTextBlockFormat format = block.blockFormat();
        format.setNonBreakableLines(false);
        if (format.headingLevel() > 1)
            format.setTopMargin(16);
        QTextCursor(block).setBlockFormat(format);
    }
}

}  // namespace

ManualWindow::ManualWindow(QWidget* parent)
    : QWidget(parent, Qt::Window), pages_(new QListWidget), text_(new QTextBrowser) {
    setWindowTitle(tr("Manual - Kernel Lab"));
    resize(QSize(980, 760).boundedTo(screen()->availableSize() - QSize(0, 64)));
    pages_->setAccessibleName(tr("Pages"));
    text_->setAccessibleName(tr("Page"));
    text_->setOpenLinks(false);
    text_->document()->setDocumentMargin(14);
    text_->document()->setUndoRedoEnabled(false);
    for (const std::string name : kManualPages) {
        auto* item =
            new QListWidgetItem(qt(between(embeddedText("docs/" + name + ".md"), "# ", "\n")), pages_);
        item->setData(Qt::UserRole, qt(name + ".md"));
    }
    pages_->setFixedWidth(pages_->sizeHintForColumn(0) + 24);
    auto* row = new QHBoxLayout(this);
    row->addWidget(pages_);
    row->addWidget(text_, 1);
    connect(pages_, &QListWidget::currentItemChanged, this,
            [this](const QListWidgetItem* item) { open(item->data(Qt::UserRole).toString()); });
    connect(text_, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
        if (link.scheme() == "https")
            QDesktopServices::openUrl(link);
        else
            open(link.toString());
    });
}

void ManualWindow::open(const QString& link) {
    static const QRegularExpression kPicture(R"(!\[[^\]]*\]\([^)]*\))");
    const QString page = link.section('#', 0, 0);
    const std::string_view markdown = embeddedText("docs/" + page.toStdString());
    if (page != page_ && !markdown.empty()) {
        page_ = page;
        text_->document()->setMarkdown(qt(markdown).remove(kPicture),
                                       {QTextDocument::MarkdownDialectGitHub, QTextDocument::MarkdownNoHTML});
        tidyPage(*text_->document());
        const QSignalBlocker quiet(pages_);
        for (int row = 0; row < pages_->count(); ++row)
            if (pages_->item(row)->data(Qt::UserRole) == page)
                pages_->setCurrentRow(row);
    }
    QTextBlock target = text_->document()->begin();
    for (QTextBlock block = target; block.isValid(); block = block.next())
        if (block.blockFormat().headingLevel() > 0 && anchorOf(block.text()) == link.section('#', 1))
            target = block;
    // From the end, so that the heading comes to stand at the top.
    text_->moveCursor(QTextCursor::End);
    text_->setTextCursor(QTextCursor(target));
    if (!pages_->hasFocus())
        text_->setFocus();
}

QString ManualWindow::heading() const {
    return text_->textCursor().block().text();
}

void ManualWindow::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape)
        close();
    else
        QWidget::keyPressEvent(event);
}

}  // namespace kernellab
