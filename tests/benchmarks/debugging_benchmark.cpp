// For each file: how soon the window shows a step, and what the debugger adds to a -G run.

#include "core/base/text/stopwatch.h"
#include "ui/panes/results/debug_pane.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <fmt/format.h>

using namespace kernellab;

namespace {

constexpr int kRounds = 11;

double msOf(const std::function<void()>& act) {
    const Stopwatch clock;
    act();
    return clock.ms();
}

void measureUnhitBreakpoint(const SourceFile& source) {
    const auto build = buildExperiment({.sources = {source}, .overrides = {.debugInfo = true}});
    const RunOptions options{.device = DeviceChoice::Cpu};
    Session debugged, undebugged;
    Debugger debugger;
    const RunReport first = debugger.move(debugged, *build, options, {.kind = DebugMove::Kind::Into});
    const DebugMove never{
        .breakpoints = {{.where = first.debug->pause.value().at.where, .block = Dim3{0, 0, 99}}}};
    debugger.move(debugged, *build, options, never);
    // In turn, so that both meet the same load of the machine.
    std::vector<double> plain, ratios;
    for (int round = 0; round < kRounds; ++round) {
        plain.push_back(msOf([&] { runLaunches(undebugged, *build, options); }));
        ratios.push_back(msOf([&] { debugger.move(debugged, *build, options, never); }) / plain.back());
    }
    fmt::print("{}: a breakpoint that is never hit takes {:.2f} times the -G run's {:.0f} ms (at most 1.5)\n",
               source.name, summarize(ratios).median, summarize(plain).median);
}

void measureSteps(const std::string& file) {
    MainWindow window({QString::fromStdString(file)}, {}, {.device = DeviceChoice::Cpu});
    window.resize(1366, 768);
    window.show();
    Workbench& bench = window.bench();
    const auto settle = [&bench] {
        while (bench.isBuilding() || bench.isRunning() || !bench.runs().machine())
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        QApplication::processEvents();  // Paints.
    };
    settle();
    DebugPane& pane = *window.findChild<DebugPane*>();
    const auto press = [&](const QString& button) {
        (*std::ranges::find(pane.moves(), button, &QAction::iconText))->trigger();
        settle();
    };
    const auto slowestMs = [&](const QString& button) {
        double slowest = 0;
        for (int round = 0; round < kRounds; ++round)
            slowest = std::max(slowest, msOf([&] { press(button); }));
        return slowest;
    };
    press("Into");
    const double forwards = slowestMs("Into"), backEarly = slowestMs("Back");
    press("Continue");
    fmt::print("  the slowest step shows in {:.0f} ms forwards (under 50), and backwards in {:.0f} ms at the "
               "run's start "
               "and {:.0f} ms at its end (under 200)\n",
               forwards, backEarly, slowestMs("Back"));
}

}  // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    for (int i = 1; i < argc; ++i) {
        measureUnhitBreakpoint(readSourceFile(argv[i]).value());
        measureSteps(argv[i]);
    }
}
