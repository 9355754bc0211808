#include "ui/panes/results/output_pane.h"
#include "core/base/text/utf8.h"

#include <QBoxLayout>

namespace kernellab {

OutputPane::OutputPane(Workbench& bench) : ResultPane(bench), view_(new CodeView(highlightNothing)) {
    view_->setAccessibleName(tr("Output"));
    view_->setReadOnly(true);
    view_->send(CodeView::SCI_SETUNDOCOLLECTION, 0);
    column().addWidget(view_);
    connect(&bench, &Workbench::printed, this, &OutputPane::showMore);
    OutputPane::onCleared();
}

void OutputPane::showMore(const std::string& more) {
    if (!std::exchange(isLive_, true)) {
        view_->replaceBytes({});
        setProducer(nullptr);
        showContent();
        bringToFront();
    }
    view_->replaceBytes(std::string(view_->bytes()) + toValidUtf8(more));
    view_->send(CodeView::SCI_DOCUMENTEND);
}

void OutputPane::onCleared() {
    isLive_ = false;
    showNotice(tr("Run shows here what the kernels print with printf."));
}

bool OutputPane::showReport(const AnyReport& report) {
    isLive_ = false;
    if (!hasRun(report))
        return false;
    std::string printed = commonPart(report).printed;
    if (const auto* run = std::get_if<RunReport>(&report); run && run->isOfMain) {
        printed += run->errorOutput.empty() ? "" : "\n[Standard error]\n" + run->errorOutput;
        printed += run->exitCode ? "\n[main ended with status " + std::to_string(*run->exitCode) + "]\n"
                                 : "\n[main did not end]\n";
    }
    view_->replaceBytes(printed);
    if (printed.empty())
        showNotice(tr("The kernels printed nothing."));
    else
        showContent();
    return true;
}

}  // namespace kernellab
