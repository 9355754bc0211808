#pragma once

#include "ui/panes/results/launch_model.h"
#include "ui/panes/results/timeline_view.h"
#include "ui/workbench/result_pane.h"

#include <QLabel>
#include <QPushButton>

class QTreeView;

namespace kernellab {

/// A trace as a tree and as a timeline.
class LaunchesPane : public ResultPane {
    Q_OBJECT
public:
    explicit LaunchesPane(Workbench& bench);

    void reset();
    void setTrace(std::shared_ptr<const Trace> trace, const Findings& findings = {});

    /// To the grid that started next, or before.
    void step(int direction);
    void save(const QString& path);

    LaunchModel& model() { return model_; }
    TimelineView& timeline() const { return *timeline_; }
    QString remark() const { return remark_->text(); }

private:
    void onCleared() override;
    bool showReport(const AnyReport& report) override;

    void markPlace(const Location& where) const;
    void followCursor();
    /// The first launch from that line, unless one of them is selected.
    void selectLine(const Location& where);
    void select(int grid, bool isStep);

    std::shared_ptr<const Trace> trace_;
    std::vector<int> order_;
    LaunchModel model_;
    QTreeView* tree_;
    TimelineView* timeline_;
    QLabel* remark_;
    QPushButton* merge_ = nullptr;
    bool isSelecting_ = false;
};

}  // namespace kernellab
