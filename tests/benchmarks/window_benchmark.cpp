// Drives the real window on six_lines.cu, and prints what it measured as JSON. run.py supplies the peers.
#include "core/base/stopwatch.h"
#include "core/base/strings.h"
#include "core/lab/samples.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <fmt/core.h>

using namespace kernellab;

namespace {

constexpr int kRepeats = 31;

template <class Condition>
void waitUntil(Condition condition) {
    while (!condition())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QApplication::processEvents();  // Paints.
}

void idle(double ms) {
    waitUntil([ms, clock = Stopwatch()] { return clock.ms() > ms; });
}

template <class Act>
double medianMs(Act act) {
    std::vector<double> samples;
    for (int i = 0; i < kRepeats; ++i) {
        const Stopwatch clock;
        act();
        samples.push_back(clock.ms());
    }
    return summarize(samples).median;
}

double residentMb() {
    const std::string status = readFile("/proc/self/status", 1 << 16).value_or("");
    return static_cast<double>(parseInteger(trim(between(status, "VmRSS:", "kB"))).value_or(0)) / 1024;
}

}  // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    const SourceFile source = readSourceFile(argv[1]).value();
    MainWindow window({argv[1]});
    window.resize(1366, 768);
    window.show();
    Workbench& bench = window.bench();

    Stopwatch sinceTick;
    double longestBlockMs = 0;
    QTimer ticks;
    QObject::connect(&ticks, &QTimer::timeout,
                     [&] { longestBlockMs = std::max(longestBlockMs, std::exchange(sinceTick, {}).ms()); });
    ticks.start(5);
    waitUntil([&] { return bench.build() && bench.runs().machine(); });
    idle(2000);
    const double idleMb = residentMb();
    longestBlockMs = 0;

    int constant = 1000;
    const auto edit = [&] {
        window.tabs().current()->editor().replaceBytes(
            replaceAll(source.text, "1000", std::to_string(++constant)));
    };
    const auto press = [&](QAction* action) {
        action->trigger();
        waitUntil([&] { return !bench.isRunning(); });
    };
    const auto runAndShow = [&] {
        press(window.toolBar().run);
        const BufferModel& values = window.panes().buffers->model();
        waitUntil([&] { return values.index(0, 0).data() == QString::number(constant); });
    };
    fmt::print("{{\"edit_to_ptx_ms\": {}", medianMs([&] {
                   edit();
                   waitUntil([&, old = bench.build()] { return bench.build() != old; });
               }));
    if (bench.runs().gpuSm()) {
        fmt::print(", \"run_ms\": {}", medianMs(runAndShow));
        fmt::print(", \"edit_to_result_ms\": {}", medianMs([&] {
                       edit();
                       runAndShow();
                   }));
    }
    window.tabs().openText(defaultSample());
    Panes::raise(window.panes().sass);
    press(window.toolBar().compare);
    idle(2000);
    fmt::print(", \"longest_block_ms\": {}, \"idle_mb\": {}, \"idle_after_use_mb\": {}}}\n", longestBlockMs,
               idleMb, residentMb());
}
