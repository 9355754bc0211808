#pragma once

#include "core/base/finding.h"

#include <QColor>
#include <QPalette>

namespace kernellab {

struct Colors {
    QColor paper, text, faint, margin, currentLine, selection;
    QColor keyword, type, cuda, number, string, comment, directive, blockPaper;
    QColor error, warning, note, good;

    QColor of(Severity severity) const;
};

/// For the application's palette as it is now. Widgets ask again on QEvent::PaletteChange.
const Colors& colors();

/// Okabe and Ito's palette, which colour-blind readers can tell apart.
QColor seriesColor(int index);

QPalette makePalette(bool dark);

}  // namespace kernellab
