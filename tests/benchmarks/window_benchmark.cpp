// Drives the real window on six_lines.cu, and prints what it measured as JSON. run.py supplies the peers.
#include "core/base/text/stopwatch.h"
#include "core/base/text/strings.h"
#include "core/lab/session/samples.h"
#include "ui/panes/code/build_listings.h"
#include "ui/panes/results/buffers_pane.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QEventLoop>
#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <random>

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

/// Edits, runs, stops and killed runners at random. Ends with a failure if any text is lost.
int soak(MainWindow& window, const SourceFile& source, int actions) {
    Workbench& bench = window.bench();
    CodeEditor& editor = window.tabs().current()->editor();
    std::mt19937 random(8);
    std::string text = source.text;
    double earlyMb = 0;
    for (int action = 1; action <= actions; ++action) {
        switch (random() % 8) {
        case 0: window.toolBar().run->trigger(); break;
        case 1: window.toolBar().trace->trigger(); break;
        case 2: bench.stop(); break;
        case 3:
            if (const int runner = bench.runs().runnerProcessId();
                runner > 0 && isFile(fmt::format("/proc/{}/status", runner)))
                kill(runner, SIGKILL);
            break;
        case 4: editor.replaceBytes(text = source.text + "broken"); break;
        default: editor.replaceBytes(text = replaceAll(source.text, "1000", std::to_string(action)));
        }
        idle(random() % 2 == 0 ? 60 : 5);
        earlyMb = action == 200 ? residentMb() : earlyMb;
        if (editor.bytes() != text)
            return 1;
    }
    waitUntil([&bench] { return !bench.isRunning() && !bench.isBuilding(); });
    std::size_t children = 0;
    for (const auto& thread : fs::directory_iterator("/proc/self/task"))
        children += std::ranges::count(readFile(thread.path() / "children", 4096).value_or(""), ' ');
    fmt::print("{{\"early_mb\": {}, \"late_mb\": {}, \"children\": {}}}\n", earlyMb, residentMb(), children);
    return 0;
}

double warmRunMs(const SourceFile& source, const std::string& remote, bool readsABuffer) {
    const auto build = buildExperiment({{source}});
    Session session;
    session.connectTo(remote);
    return medianMs([&] {
        const BufferHandle buffer = runLaunches(session, *build, {}).buffers.at(0);
        if (readsABuffer)
            (void)session.read(buffer, {0, 32}).value();
    });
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
    QApplication::processEvents();
    const std::string mode = argc > 2 ? argv[2] : "";
    if (mode == "soak")
        return soak(window, source, 2000);
    if (mode == "remote") {
        fmt::print("{{\"local_ms\": {}, \"remote_ms\": {}, \"with_read_ms\": {}}}\n",
                   warmRunMs(source, "", false), warmRunMs(source, argv[3], false),
                   warmRunMs(source, argv[3], true));
        return 0;
    }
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
        const BufferModel& values = window.pane<BuffersPane>().model();
        waitUntil([&] { return values.index(0, 0).data() == QString::number(constant); });
    };
    fmt::print("{{\"edit_to_ptx_ms\": {}", medianMs([&] {
                   edit();
                   waitUntil([&, old = bench.build()] { return bench.build() != old; });
               }));
    if (bench.runs().gpu()) {
        fmt::print(", \"run_ms\": {}", medianMs(runAndShow));
        fmt::print(", \"edit_to_result_ms\": {}", medianMs([&] {
                       edit();
                       runAndShow();
                   }));
    }
    window.tabs().openText(defaultSample());
    window.pane<SassPane>().bringToFront();
    press(window.toolBar().compare);
    idle(2000);
    fmt::print(", \"longest_block_ms\": {}, \"idle_mb\": {}, \"idle_after_use_mb\": {}}}\n", longestBlockMs,
               idleMb, residentMb());
}
