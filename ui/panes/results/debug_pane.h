#pragma once

#include "core/lab/session/debugger.h"
#include "ui/panes/results/block_view.h"
#include "ui/workbench/result_pane.h"

class QTreeWidget;

namespace kernellab {

/// Steps through a run on the CPU device, and shows the stop: variables, the block, the calls, and watched
/// writes.
class DebugPane : public ResultPane {
    Q_OBJECT

public:
    explicit DebugPane(Workbench& bench);

    const QList<QAction*>& moves() const { return moves_; }
    void debugFinding(const Finding& finding);
    void listWrites(const std::string& buffer, std::uint64_t element);
    void countLines();
    void end() { onCleared(); }

    /// Null unless the run is paused.
    const DebugStop* stop() const { return news_ && news_->pause ? &*news_->pause : nullptr; }
    /// Whether the last move led from one stop to another, and met no fault or race.
    bool hasStepped() const { return beganAtAStop_ && stop() && stop()->cause.empty(); }

private:
    void onCleared() override;
    void onOutdatedChanged() override;
    bool showReport(const AnyReport& report) override;

    void addMoves();
    void start(DebugMove move);
    void showStop();
    void showFrame(int index);
    void showWrites(const RunReport& report);
    void showCounts();
    void markEditors(const DebugFrame* frame);

    std::shared_ptr<Debugger> debugger_;  // Touched by the runs' worker alone.
    std::shared_ptr<const DebugNews> news_;
    DebugMove::Kind lastMove_{};
    bool beganAtAStop_ = false;
    std::string across_;
    std::vector<Sighting> writers_;
    QList<QAction*> moves_;
    QLabel* heading_;
    QLabel* grids_;
    QPushButton* otherAccess_;
    QTreeWidget *variables_, *calls_, *writes_;
    QTabWidget* views_;
    BlockView* block_ = new BlockView;
};

}  // namespace kernellab
