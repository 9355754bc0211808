#pragma once

#include "core/runner/protocol/debug.h"
#include "ui/editor/code_editor.h"

namespace kernellab {

/// An editor's breakpoints, which move with their lines, and the arrow at the line where a thread stands.
class DebugMargin : public QObject {
    Q_OBJECT

public:
    explicit DebugMargin(CodeEditor& editor);

    // Lines count from 1.
    void toggle(int line);
    void set(const Breakpoint& breakpoint);
    void showStop(std::optional<int> line);

    /// Asks which threads are to stop at the line.
    void edit(int line);

    std::vector<Breakpoint> breakpoints(const std::string& file) const;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    bool remove(int line);
    void applyColors();

    CodeEditor& editor_;
    std::map<int, Breakpoint> byHandle_;
};

}  // namespace kernellab
