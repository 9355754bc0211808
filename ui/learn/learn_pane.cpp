#include "ui/learn/learn_pane.h"
#include "core/base/strings.h"
#include "core/lab/samples.h"
#include "ui/widgets/plain_text.h"
#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>
#include <QRegularExpression>
#include <QTextBrowser>
#include <QTextDocument>
#include <QUrl>

namespace kernellab {

namespace {

QString welcomeHtml() {
    QString html = LearnPane::tr("<h3>Welcome to Kernel Lab</h3><p>Press <b>Compare</b> to time the loop on "
                                 "the left, or <b>Trace</b> to see its launches. "
                                 "New to kernels that launch kernels? <a href='lesson'>Start the first "
                                 "lesson</a>. Or open a sample:</p><table cellspacing=4>");
    for (const SourceFile& sample : samples())
        html += QString("<tr><td><a href='%1'>%1</a>&nbsp;&nbsp;</td><td>%2 <i>%3</i></td></tr>")
                    .arg(qt(sample.name), qt(between(sample.text, "// ", "\n")).toHtmlEscaped(),
                         qt(recordedRunOf(sample)).toHtmlEscaped());
    return html + "</table>";
}

}  // namespace

LearnPane::LearnPane(QWidget* parent)
    : Pane(parent), lessons_(lessons()), pages_(new QComboBox), text_(new QTextBrowser),
      verdict_(new Banner) {
    pages_->setAccessibleName(tr("Lesson"));
    pages_->setMaxVisibleItems(30);
    pages_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    pages_->addItem(tr("Welcome and samples"));
    for (const Lesson& lesson : lessons_)
        pages_->addItem(QString("%1. %2").arg(pages_->count()).arg(qt(lesson.title)));
    text_->setAccessibleName(tr("Lesson text"));
    text_->setFrameShape(QFrame::NoFrame);
    text_->setOpenLinks(false);
    text_->document()->setDocumentMargin(10);
    QBoxLayout& controls = addControls();
    controls.addWidget(pages_, 1);
    const auto addButton = [&](const QString& label, const std::function<void()>& act) {
        controls.addWidget(buttons_.emplace_back(new QPushButton(label)));
        connect(buttons_.back(), &QPushButton::clicked, this, act);
    };
    addButton(tr("Start"), [this] { emit sourceChosen(lesson()->start); });
    addButton(tr("Check"), [this] { emit checkWanted(); });
    addButton(tr("Solution"), [this] { emit sourceChosen(lesson()->solution); });
    column().addWidget(verdict_);
    column().addWidget(text_, 1);
    connect(pages_, &QComboBox::currentIndexChanged, this, &LearnPane::showPage);
    connect(text_, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
        if (link.toString() == "lesson")
            showLesson(0);
        for (const SourceFile& sample : samples())
            if (link.toString() == qt(sample.name))
                emit sourceChosen(sample);
    });
    showPage();
    showContent();
}

const Lesson* LearnPane::lesson() const {
    return pages_->currentIndex() > 0 ? &lessons_[pages_->currentIndex() - 1] : nullptr;
}

void LearnPane::showLesson(int index) {
    pages_->setCurrentIndex(index + 1);
    if (lesson())
        emit sourceChosen(lesson()->start);
}

void LearnPane::showPage() {
    verdict_->hide();
    for (QPushButton* button : buttons_)
        button->setVisible(lesson() != nullptr);
    if (lesson())
        text_->document()->setMarkdown(qt(lesson()->text).replace(QRegularExpression("^# "), "### "),
                                       {QTextDocument::MarkdownDialectGitHub, QTextDocument::MarkdownNoHTML});
    else
        text_->setHtml(welcomeHtml());
}

void LearnPane::showVerdict(const std::string& problem) {
    const int next = pages_->currentIndex();
    if (!problem.empty())
        verdict_->present(Severity::Warning, tr("Not yet. %1").arg(qt(problem)));
    else if (next < std::ssize(lessons_))
        verdict_->present(Severity::Note, tr("That is right."),
                          {{tr("Next lesson"), [this, next] { showLesson(next); }}});
    else
        verdict_->present(Severity::Note, tr("That is right, and it was the last lesson."));
}

}  // namespace kernellab
