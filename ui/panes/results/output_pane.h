#pragma once

#include "ui/kit/code_view.h"
#include "ui/workbench/result_pane.h"

namespace kernellab {

/// What the kernels of the last run printed, or its main.
class OutputPane : public ResultPane {
    Q_OBJECT
public:
    explicit OutputPane(Workbench& bench);

    CodeView& view() const { return *view_; }

private:
    void onCleared() override;
    bool showReport(const AnyReport& report) override;

    void showMore(const std::string& more);

    CodeView* view_;
    bool isLive_ = false;
};

}  // namespace kernellab
