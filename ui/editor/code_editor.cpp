#include "ui/editor/code_editor.h"

#include "core/base/text/strings.h"
#include "core/experiment/block/block.h"
#include "core/lab/assist/underline.h"
#include "ui/editor/cuda_highlighter.h"
#include "ui/editor/typing.h"
#include "ui/kit/colors.h"
#include "ui/kit/plain_text.h"

#include <QDropEvent>
#include <QHelpEvent>
#include <QMimeData>
#include <QToolTip>
#include <QUrl>
#include <Qsci/qscicommandset.h>

#include <algorithm>
#include <utility>

namespace kernellab {
namespace {

constexpr Severity kSeverities[] = {Severity::Error, Severity::Warning, Severity::Note};

int indicatorOf(Severity severity) {
    return QsciScintillaBase::INDIC_CONTAINER + static_cast<int>(severity);
}

}  // namespace

QStringList droppedFiles(const QDropEvent& event) {
    QStringList paths;
    for (const QUrl& url : event.mimeData()->urls())
        if (url.isLocalFile())
            paths << url.toLocalFile();
    return paths;
}

CodeEditor::CodeEditor(QWidget* parent) : CodeView(highlightCuda, parent) {
    setAccessibleName(tr("Source"));
    setAutoIndent(true);
    setIndentationsUseTabs(false);
    setIndentationWidth(2);
    setTabWidth(4);
    setBackspaceUnindents(true);
    setBraceMatching(SloppyBraceMatch);
    setCaretLineVisible(true);
    setCaretWidth(2);
    setMarginSensitivity(0, true);
    tintOf = [this](int line) { return tinted_.contains(line) ? line + 1 : 0; };
    for (const Severity severity : kSeverities)
        indicatorDefine(severity == Severity::Note ? DotsIndicator : SquiggleIndicator,
                        indicatorOf(severity));
    // The window's menu has these keys.
    for (const auto command : {QsciCommand::ZoomIn, QsciCommand::ZoomOut, QsciCommand::LineTranspose,
                               QsciCommand::LineCut, QsciCommand::WordPartLeft, QsciCommand::LineDelete})
        standardCommands()->find(command)->setKey(0);
    CodeEditor::applyColors();
}

void CodeEditor::load(std::string_view text) {
    replaceBytes(text);
    adoptLineEnds();
    send(SCI_EMPTYUNDOBUFFER);
    send(SCI_SETSAVEPOINT);
}

void CodeEditor::adoptLineEnds() {
    const auto returns = std::ranges::count(bytes(), '\r');
    const auto feeds = std::ranges::count(bytes(), '\n');
    setEolMode(returns * 2 <= feeds ? EolUnix : feeds * 2 < returns ? EolMac : EolWindows);
}

long CodeEditor::offsetOf(int line, int column) const {
    const int index = std::clamp(line, 1, lines()) - 1;
    if (column < 1)
        return send(SCI_GETLINEINDENTPOSITION, index);
    const long start = send(SCI_POSITIONFROMLINE, index);
    const long end = send(SCI_GETLINEENDPOSITION, index);
    const long offset = send(SCI_POSITIONRELATIVE, start, column - 1);
    return offset < start || offset > end || (offset == 0 && column > 1) ? end : offset;
}

void CodeEditor::mark(const Findings& findings) {
    messages_.clear();
    for (const Severity severity : kSeverities) {
        send(SCI_SETINDICATORCURRENT, indicatorOf(severity));
        send(SCI_INDICATORCLEARRANGE, 0, length());
    }
    for (const Finding& finding : findings) {
        const long line = std::clamp(finding.where.line, 1, lines()) - 1;
        const long lineStart = send(SCI_POSITIONFROMLINE, line);
        const long lineEnd = send(SCI_GETLINEENDPOSITION, line);
        const auto [first, last] =
            rangeToUnderline(bytes().substr(lineStart, lineEnd - lineStart),
                             offsetOf(finding.where.line, finding.where.column) - lineStart, finding);
        const long end = lineStart + static_cast<long>(last);
        const long start = first == last && end == lineEnd ? send(SCI_POSITIONBEFORE, end)
                                                           : lineStart + static_cast<long>(first);
        messages_ << qt(finding.message);
        send(SCI_SETINDICATORCURRENT, indicatorOf(finding.severity));
        send(SCI_SETINDICATORVALUE, messages_.size());
        send(SCI_INDICATORFILLRANGE, start, std::max(end, send(SCI_POSITIONAFTER, start)) - start);
    }
}

std::optional<Severity> CodeEditor::markAt(int line, int column) const {
    for (const Severity severity : kSeverities)
        if (send(SCI_INDICATORVALUEAT, indicatorOf(severity), offsetOf(line, column)) > 0)
            return severity;
    return std::nullopt;
}

void CodeEditor::goTo(int line, int column) {
    send(SCI_GOTOPOS, offsetOf(line, column));
    send(SCI_VERTICALCENTRECARET);
}

std::string CodeEditor::withOwnLineEnds(std::string_view text) {
    return replaceAll(text, "\n", eolMode() == EolWindows ? "\r\n" : eolMode() == EolMac ? "\r" : "\n");
}

void CodeEditor::insertLines(int before, std::string_view text) {
    insertAt(qt(withOwnLineEnds(text)), before, 0);
    goTo(before + 1, 1);
}

void CodeEditor::appendLines(std::string_view text) {
    const std::string gap = bytes().ends_with('\n') || bytes().ends_with('\r') ? "\n" : "\n\n";
    const int first = lines() + static_cast<int>(gap.size());
    replaceBytes(std::string(bytes()) + withOwnLineEnds(gap + std::string(trim(text)) + "\n"));
    goTo(first, 1);
}

bool CodeEditor::isInSettings(long position) const {
    const std::optional<BlockExtent> block = findBlock(bytes());
    return block && std::cmp_greater(position, block->begin) && std::cmp_less_equal(position, block->end);
}

bool CodeEditor::hasTypedTheListsChoice() const {
    const long start = send(SCI_WORDSTARTPOSITION, send(SCI_GETCURRENTPOS), 1);
    return send(SCI_AUTOCGETCURRENTTEXT) == send(SCI_GETCURRENTPOS) - start;
}

void CodeEditor::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape && !isListActive() && !isCallTipActive())
        emit escaped();
    if (!helpBeforeKey(*this, *event))
        CodeView::keyPressEvent(event);
}

void CodeEditor::replaceSource(std::string_view text) {
    const int line = cursorLine();
    replaceBytes(withOwnLineEnds(text));
    setCursorPosition(std::min(line, lines() - 1), 0);
}

void CodeEditor::setHostLines(std::vector<LineRange> ranges) {
    if (ranges != hostLines_)
        viewport()->update();
    hostLines_ = std::move(ranges);
}

void CodeEditor::setTintedLines(std::set<int> lines) {
    if (lines != tinted_)
        viewport()->update();
    tinted_ = std::move(lines);
}

const LineRange* CodeEditor::hostRangeAt(int line) const {
    const auto range = std::ranges::lower_bound(hostLines_, line + 1, {}, &LineRange::last);
    return range != hostLines_.end() && range->first <= line + 1 ? &*range : nullptr;
}

void CodeEditor::paintLine(QPainter& painter, int line, const QRect& area) {
    CodeView::paintLine(painter, line, area);
    const LineRange* range = hostRangeAt(line);
    if (!range || styleAt(send(SCI_GETLINEINDENTPOSITION, line)) >= TextStyle::BlockPlain)
        return;
    QColor veil = colors().paper;
    veil.setAlpha(120);
    painter.fillRect(area, veil);
    const QString hint = range->isIncludes ? tr("left out  ") : tr("host only: not compiled  ");
    const long textEnd = send(SCI_POINTXFROMPOSITION, 0, send(SCI_GETLINEENDPOSITION, line));
    painter.setPen(colors().faint);
    if (range->first == line + 1 && textEnd + fontMetrics().horizontalAdvance(hint) < area.right())
        painter.drawText(area, Qt::AlignRight | Qt::AlignVCenter, hint);
}

void CodeEditor::applyColors() {
    CodeView::applyColors();
    const Colors& c = colors();
    setCaretLineBackgroundColor(c.currentLine);
    setMatchedBraceForegroundColor(c.text);
    setMatchedBraceBackgroundColor(c.selection);
    setUnmatchedBraceForegroundColor(c.error);
    setUnmatchedBraceBackgroundColor(c.paper);
    for (const Severity severity : kSeverities)
        setIndicatorForegroundColor(c.of(severity), indicatorOf(severity));
}

bool CodeEditor::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return CodeView::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const long offset = send(SCI_CHARPOSITIONFROMPOINTCLOSE, help->x(), help->y());
    QStringList shown;
    for (const Severity severity : kSeverities)
        if (const long value = offset < 0 ? 0 : send(SCI_INDICATORVALUEAT, indicatorOf(severity), offset);
            value > 0)
            shown << messages_.value(value - 1);
    if (const QString value = valueOfName ? valueOfName(wordAtPoint(help->pos())) : QString();
        !value.isEmpty())
        shown.prepend(value);
    if (shown.isEmpty() && isDimmed(lineAtHeight(help->y())))
        shown << tr("Device code does not need this, so the lab does not compile it.");
    QToolTip::showText(help->globalPos(), plainToolTip(shown.join('\n')), this);
    return true;
}

void CodeEditor::dragEnterEvent(QDragEnterEvent* event) {
    if (droppedFiles(*event).isEmpty())
        return CodeView::dragEnterEvent(event);
    event->acceptProposedAction();
}

void CodeEditor::dragMoveEvent(QDragMoveEvent* event) {
    if (droppedFiles(*event).isEmpty())
        return CodeView::dragMoveEvent(event);
    event->acceptProposedAction();
}

void CodeEditor::dropEvent(QDropEvent* event) {
    const QStringList paths = droppedFiles(*event);
    if (paths.isEmpty())
        return CodeView::dropEvent(event);
    // Never a move, which would have the file manager delete the file.
    event->setDropAction(Qt::CopyAction);
    event->accept();
    emit filesDropped(paths);
}

}  // namespace kernellab
