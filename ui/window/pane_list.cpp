#include "ui/window/pane_list.h"

#include "ui/panes/code/build_listings.h"
#include "ui/panes/code/kernel_pane.h"
#include "ui/panes/code/symbols_pane.h"
#include "ui/panes/code/versus_pane.h"
#include "ui/panes/guide/bench_findings_pane.h"
#include "ui/panes/guide/form_pane.h"
#include "ui/panes/guide/learn_pane.h"
#include "ui/panes/results/buffers_pane.h"
#include "ui/panes/results/debug_pane.h"
#include "ui/panes/results/launches_pane.h"
#include "ui/panes/results/output_pane.h"
#include "ui/panes/results/timing_pane.h"

namespace kernellab {

std::vector<PaneEntry> makePanes(Workbench& bench) {
    constexpr auto kBeside = Qt::RightDockWidgetArea;
    constexpr auto kBelow = Qt::BottomDockWidgetArea;
    return {
        {new PtxPane(bench), "ptx", Panes::tr("PTX"), kBeside, '1'},
        {new SassPane(bench), "sass", Panes::tr("SASS"), kBeside, '2'},
        {new SymbolsPane(bench), "symbols", Panes::tr("Symbols"), kBeside, '3'},
        {new FormPane(bench), "form", Panes::tr("Run"), kBeside, '4'},
        {new KernelPane(bench), "kernel", Panes::tr("Kernel"), kBeside, 'K'},
        {new VersusPane(bench), "versus", Panes::tr("Diff"), kBeside, 'D'},
        {new DebugPane(bench), "debug", Panes::tr("Debug"), kBeside, 'G'},
        {new LearnPane(bench), "learn", Panes::tr("Learn"), kBeside, 'L'},
        {new BenchFindingsPane(bench), "findings", Panes::tr("Findings"), kBelow, '5'},
        {new OutputPane(bench), "output", Panes::tr("Output"), kBelow, '6'},
        {new BuffersPane(bench), "buffers", Panes::tr("Buffers"), kBelow, '7'},
        {new TimingPane(bench), "timing", Panes::tr("Timing"), kBelow, '8'},
        {new LaunchesPane(bench), "launches", Panes::tr("Launches"), kBelow, '9'},
    };
}

Pane& mostTellingPane(const Panes& panes, const AnyReport& report) {
    if (traceIn(report))
        return panes.get<LaunchesPane>();
    if (const auto* run = std::get_if<RunReport>(&report);
        run && run->debug && (run->ok() || run->debug->pause))
        return panes.get<DebugPane>();
    const Report& common = commonPart(report);
    const auto* compared = std::get_if<CompareReport>(&report);
    const bool hasFault = !common.ok() && common.run.state != StageReport::State::Done &&
                          !hasFinding(common.findings, "stopped"_id);
    if (compared && compared->comparison && !hasFault)
        return panes.get<TimingPane>();
    if (!common.ok() || hasFinding(common.findings, "data-race"_id) ||
        hasFinding(common.findings, "unwritten-read"_id))
        return panes.get<BenchFindingsPane>();
    if (common.printed.empty() && !common.buffers.empty())
        return panes.get<BuffersPane>();
    return panes.get<OutputPane>();
}

}  // namespace kernellab
