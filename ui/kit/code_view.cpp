#include "ui/kit/code_view.h"

#include "ui/kit/colors.h"
#include "ui/kit/plain_text.h"

#include <QApplication>
#include <QFontDatabase>
#include <QHelpEvent>
#include <QToolTip>

#include <algorithm>

namespace kernellab {

std::string highlightNothing(std::string_view text) {
    std::string styles(text.size(), static_cast<char>(TextStyle::Plain));
    return styles;
}

QFont codeFont() {
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPointSizeF(std::max(10.0, QApplication::font().pointSizeF()));
    return font;
}

CodeView::CodeView(Highlighter highlighter, QWidget* parent)
    : QsciScintilla(parent), highlighter_(highlighter) {
    // NOLINTNEXTLINE(bugprone-parent-virtual-call): QScintilla has pinned the font of the moment.
    QWidget::setFont({});
    setUtf8(true);
    setFrameShape(QFrame::NoFrame);
    setMarginLineNumbers(0, true);
    setMarginWidth(1, 6);
    setMarginType(1, SymbolMarginColor);
    setScrollWidth(1);
    setScrollWidthTracking(true);
    send(SCI_SETLAYOUTCACHE, SC_CACHE_PAGE);
    send(SCI_SETLEXER, SCLEX_CONTAINER);
    connect(this, &QsciScintillaBase::SCN_STYLENEEDED, this, &CodeView::styleUpTo);
    connect(this, &QsciScintilla::linesChanged, this, &CodeView::fitMargin);
    connect(this, &QsciScintillaBase::SCN_ZOOM, this, &CodeView::fitMargin);
    CodeView::applyColors();
}

long CodeView::send(unsigned message, long first, long second) const {
    return SendScintilla(message, static_cast<unsigned long>(first), second);
}

std::string_view CodeView::bytes() const {
    return {static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER)),
            static_cast<std::size_t>(length())};
}

void CodeView::replaceBytes(std::string_view text) {
    const std::string_view old = bytes();
    const std::size_t head = std::ranges::mismatch(old, text).in1 - old.begin();
    std::size_t tail = 0;
    while (head + tail < std::min(old.size(), text.size()) &&
           old[old.size() - 1 - tail] == text[text.size() - 1 - tail])
        ++tail;
    if (head == old.size() && head == text.size())
        return;
    const bool wasReadOnly = isReadOnly();
    const int topLine = firstVisibleLine();
    setReadOnly(false);
    send(SCI_SETTARGETRANGE, static_cast<long>(head), static_cast<long>(old.size() - tail));
    beginUndoAction();
    SendScintilla(SCI_REPLACETARGET, static_cast<uintptr_t>(text.size() - head - tail),
                  text.empty() ? "" : text.data() + head);
    endUndoAction();
    setReadOnly(wasReadOnly);
    setFirstVisibleLine(topLine);
}

TextStyle CodeView::styleAt(std::size_t offset) {
    styleUpTo(static_cast<int>(offset) + 1);
    return static_cast<TextStyle>(send(SCI_GETSTYLEAT, static_cast<long>(offset)));
}

void CodeView::styleUpTo(int end) {
    const auto lineStart = [this](long offset) {
        return send(SCI_POSITIONFROMLINE, send(SCI_LINEFROMPOSITION, offset));
    };
    long start = lineStart(std::min<long>(send(SCI_GETENDSTYLED), end));
    while (start > 0 && send(SCI_GETSTYLEAT, start - 1) != static_cast<long>(TextStyle::Plain))
        start = lineStart(start - 1);
    const long stop = send(SCI_GETLINEENDPOSITION, send(SCI_LINEFROMPOSITION, end));
    const std::string styles = highlighter_(bytes().substr(start, stop - start));
    send(SCI_STARTSTYLING, start);
    SendScintilla(SCI_SETSTYLINGEX, static_cast<uintptr_t>(styles.size()), styles.data());
}

void CodeView::setLinkedLines(std::set<int> lines, bool scrolls) {
    if (lines != linked_)
        viewport()->update();
    linked_ = std::move(lines);
    const auto next = linked_.lower_bound(firstVisibleLine());
    if (scrolls && !linked_.empty() &&
        (next == linked_.end() || *next >= firstVisibleLine() + send(SCI_LINESONSCREEN)))
        setFirstVisibleLine(std::max(0, *linked_.begin() - 3));
}

void CodeView::setMarginNotes(std::map<int, QString> notes) {
    if (notes == marginNotes_)
        return;
    marginNotes_ = std::move(notes);
    fitMargin();
    viewport()->update();
}

void CodeView::frameLine(std::optional<int> line) {
    framed_ = line;
    viewport()->update();
}

void CodeView::paintEvent(QPaintEvent* event) {
    QsciScintilla::paintEvent(event);
    QPainter painter(viewport());
    const int height = textHeight(0);
    const int left = marginWidth(0) + marginWidth(1);
    const int skipped = event->rect().top() / height;
    for (int line = firstVisibleLine() + skipped, top = skipped * height;
         line < lines() && top <= event->rect().bottom(); ++line, top += height)
        paintLine(painter, line, {left, top, viewport()->width() - left, height});
}

void CodeView::paintLine(QPainter& painter, int line, const QRect& area) {
    constexpr int kTints = 7;
    const int tint = tintOf ? tintOf(line) : 0;
    QColor color = tint > 0 ? seriesColor(tint % kTints) : colors().note;
    if (tint > 0 || linked_.contains(line)) {
        painter.fillRect(area.left() - 5, area.top(), 3, area.height(), color);
        color.setAlpha(linked_.contains(line) ? 72 : 16);
        // Like a marker pen, which leaves the ink as it is.
        painter.setCompositionMode(colors().paper.lightness() < 128 ? QPainter::CompositionMode_Screen
                                                                    : QPainter::CompositionMode_Multiply);
        painter.fillRect(area, color);
        painter.setCompositionMode(QPainter::CompositionMode_SourceOver);
    }
    if (line == framed_) {
        painter.setPen(QPen(colors().warning, 2));
        painter.drawRect(area.adjusted(-1, 1, -1, -1));
    }
    if (const auto note = marginNotes_.find(line); note != marginNotes_.end()) {
        painter.setPen(colors().note);
        painter.drawText(QRect(marginWidth(0), area.top(), marginWidth(1) - 8, area.height()),
                         Qt::AlignRight | Qt::AlignVCenter, note->second);
    }
}

void CodeView::mouseReleaseEvent(QMouseEvent* event) {
    QsciScintilla::mouseReleaseEvent(event);
    if (event->modifiers() == Qt::ControlModifier && event->button() == Qt::LeftButton)
        emit definitionWanted();
}

bool CodeView::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip || !helpFor)
        return QsciScintilla::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const int line = lineAtHeight(help->y());
    const QString text = line < lines() ? plainToolTip(helpFor(line)) : QString();
    // Left to itself, Qt wraps a tip after a few words.
    QToolTip::showText(help->globalPos(),
                       text.isEmpty()
                           ? text
                           : QString("<table width=%1><tr><td>%2</table>")
                                 .arg(QString::number(fontMetrics().averageCharWidth() * 70), text),
                       this);
    return true;
}

bool CodeView::focusNextPrevChild(bool next) {
    // NOLINTNEXTLINE(bugprone-parent-virtual-call): QScintilla keeps Tab in any view that can be edited.
    return !indentsWithTab() && QWidget::focusNextPrevChild(next);
}

void CodeView::explainAtCursor() {
    const long cursor = send(SCI_GETCURRENTPOS);
    const QPoint at(static_cast<int>(send(SCI_POINTXFROMPOSITION, 0, cursor)) + 2,
                    static_cast<int>(send(SCI_POINTYFROMPOSITION, 0, cursor)) + textHeight(0) / 2);
    QHelpEvent help(QEvent::ToolTip, at, viewport()->mapToGlobal(at));
    viewportEvent(&help);
}

void CodeView::fitMargin() {
    qsizetype longest = 0;
    for (const auto& note : marginNotes_)
        longest = std::max(longest, note.second.size());
    setMarginWidth(1, 6 + (longest > 0 ? fontMetrics().horizontalAdvance(QString(longest, '9')) + 8 : 0));
    setMarginWidth(
        0, QString(std::max<qsizetype>(2, QString::number(lines()).size()) + 1 + markerDigits(), '9'));
}

void CodeView::changeEvent(QEvent* event) {
    if (changesTheLook(*event))
        applyColors();
    QsciScintilla::changeEvent(event);
}

void CodeView::applyColors() {
    const Colors& c = colors();
    const QFont font = codeFont();
    SendScintilla(SCI_STYLESETFONT, static_cast<uintptr_t>(STYLE_DEFAULT),
                  font.family().toUtf8().constData());
    send(SCI_STYLESETSIZE, STYLE_DEFAULT, font.pointSize());
    SendScintilla(SCI_STYLESETFORE, STYLE_DEFAULT, c.text);
    SendScintilla(SCI_STYLESETBACK, STYLE_DEFAULT, c.paper);
    send(SCI_STYLECLEARALL);

    // In the order of TextStyle.
    const QColor inks[] = {c.text,    c.keyword, c.type,    c.cuda,      c.cuda,
                           c.number,  c.string,  c.comment, c.directive, c.text,
                           c.comment, c.keyword, c.type,    c.number,    c.string};
    for (unsigned long style = 0; style < std::size(inks); ++style) {
        SendScintilla(SCI_STYLESETFORE, style, inks[style]);
        if (style >= static_cast<unsigned long>(TextStyle::BlockPlain)) {
            SendScintilla(SCI_STYLESETBACK, style, c.blockPaper);
            send(SCI_STYLESETEOLFILLED, static_cast<long>(style), 1);
        }
    }
    for (const TextStyle style : {TextStyle::Launch, TextStyle::BlockTable})
        send(SCI_STYLESETBOLD, static_cast<long>(style), 1);
    setMarginsBackgroundColor(c.margin);
    setMarginsForegroundColor(c.faint);
    setMarginBackgroundColor(1, c.paper);
    setSelectionBackgroundColor(c.selection);
    resetSelectionForegroundColor();
    setCaretForegroundColor(c.text);
    setCallTipsBackgroundColor(c.margin);
    setCallTipsForegroundColor(c.text);
    fitMargin();
}

}  // namespace kernellab
