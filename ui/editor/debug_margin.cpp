#include "ui/editor/debug_margin.h"

#include "core/lab/session/debugger.h"
#include "ui/kit/colors.h"
#include "ui/kit/plain_text.h"

#include <QContextMenuEvent>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <fmt/ranges.h>

namespace kernellab {
namespace {

constexpr int kPlainMarker = 1, kChoosyMarker = 2, kArrowMarker = 3;

}  // namespace

DebugMargin::DebugMargin(CodeEditor& editor) : QObject(&editor), editor_(editor) {
    editor.markerDefine(QsciScintilla::Circle, kPlainMarker);
    editor.markerDefine(QsciScintilla::CircledPlus, kChoosyMarker);
    editor.markerDefine(QsciScintilla::RightTriangle, kArrowMarker);
    editor.setMarginMarkerMask(0, 1 << kPlainMarker | 1 << kChoosyMarker | 1 << kArrowMarker);
    editor.setMarginMarkerMask(1, 0);
    connect(&editor, &QsciScintilla::marginClicked, this, [this](int, int line) { toggle(line + 1); });
    editor.installEventFilter(this);
    editor.viewport()->installEventFilter(this);
    applyColors();
}

bool DebugMargin::eventFilter(QObject* watched, QEvent* event) {
    if (changesTheLook(*event))
        applyColors();
    // In place of the editor's menu, which would open behind a dialog that marginRightClicked began.
    if (watched != editor_.viewport() || event->type() != QEvent::ContextMenu)
        return false;
    const QPoint point = static_cast<QContextMenuEvent*>(event)->pos();
    const int line = editor_.lineAtHeight(point.y()) + 1;
    if (point.x() >= editor_.marginWidth(0) || line > editor_.lines())
        return false;
    edit(line);
    return true;
}

void DebugMargin::applyColors() {
    for (const int marker : {kPlainMarker, kChoosyMarker, kArrowMarker}) {
        const QColor color = marker == kArrowMarker ? colors().warning : colors().error;
        editor_.setMarkerBackgroundColor(color, marker);
        editor_.setMarkerForegroundColor(marker == kPlainMarker ? color : colors().margin, marker);
    }
}

bool DebugMargin::remove(int line) {
    return std::erase_if(byHandle_, [&](const auto& entry) {
               const bool isHere = editor_.markerLine(entry.first) == line - 1;
               if (isHere)
                   editor_.markerDeleteHandle(entry.first);
               return isHere;
           }) > 0;
}

void DebugMargin::toggle(int line) {
    if (!remove(line))
        set({.where = {{}, line}});
}

void DebugMargin::set(const Breakpoint& breakpoint) {
    remove(breakpoint.where.line);
    const bool isChoosy = breakpoint.block || breakpoint.thread || !breakpoint.condition.empty();
    byHandle_[editor_.markerAdd(breakpoint.where.line - 1, isChoosy ? kChoosyMarker : kPlainMarker)] =
        breakpoint;
}

void DebugMargin::showStop(std::optional<int> line) {
    editor_.markerDeleteAll(kArrowMarker);
    if (line)
        editor_.markerAdd(*line - 1, kArrowMarker);
    editor_.frameLine(line ? std::optional(*line - 1) : std::nullopt);
}

std::vector<Breakpoint> DebugMargin::breakpoints(const std::string& file) const {
    std::vector<Breakpoint> all;
    for (const auto& [handle, breakpoint] : byHandle_)
        if (const int line = editor_.markerLine(handle); line >= 0)
            all.emplace_back(breakpoint).where = {file, line + 1};
    return all;
}

void DebugMargin::edit(int line) {
    Breakpoint breakpoint{.where = {{}, line}};
    for (const Breakpoint& other : breakpoints({}))
        breakpoint = other.where.line == line ? other : breakpoint;
    QDialog dialog(&editor_);
    dialog.setWindowTitle(tr("Breakpoint at line %1").arg(line));
    auto* form = new QFormLayout(&dialog);
    const auto addField = [form](const QString& label, const std::string& text, const QString& hint) {
        auto* field = new QLineEdit(qt(text));
        field->setPlaceholderText(hint);
        field->setMinimumWidth(field->fontMetrics().averageCharWidth() * 44);
        form->addRow(label, field);
        return field;
    };
    const auto textOf = [](const std::optional<Dim3>& place) {
        return place ? fmt::format("{}", fmt::join(*place, ",")) : "";
    };
    QLineEdit* block = addField(tr("&Block:"), textOf(breakpoint.block), tr("Any, or X,Y,Z"));
    QLineEdit* thread = addField(tr("&Thread:"), textOf(breakpoint.thread), tr("Any, or X,Y,Z"));
    QLineEdit* condition = addField(tr("&Condition:"), breakpoint.condition, tr("Such as i > 3 && p.x < 0"));
    QLabel* problem = plainLabel();
    form->addRow(problem);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    form->addRow(buttons);
    connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, &dialog, [&] {
        const auto inBlock = parseCoordinates(block->text().toStdString());
        const auto inThread = parseCoordinates(thread->text().toStdString());
        if (!inBlock || !inThread)
            return problem->setText(qt((inBlock ? inThread : inBlock).error()[0].message));
        set({breakpoint.where, *inBlock, *inThread, condition->text().trimmed().toStdString()});
        dialog.accept();
    });
    dialog.exec();
}

}  // namespace kernellab
