// Prints the times of the debugger's moves in each file, and of the same -G run without the debugger.

#include "core/base/text/stopwatch.h"
#include "core/lab/session/debugger.h"

#include <fmt/format.h>

using namespace kernellab;

namespace {

template <class Act>
double medianMs(Act act) {
    std::vector<double> samples;
    for (int i = 0; i < 3; ++i) {
        const Stopwatch clock;
        act();
        samples.push_back(clock.ms());
    }
    return summarize(samples).median;
}

void measure(const SourceFile& source) {
    using Kind = DebugMove::Kind;
    const auto build = buildExperiment({.sources = {source}, .overrides = {.debugInfo = true}});
    const RunOptions options{.device = DeviceChoice::Cpu, .timeoutSeconds = 2};
    Session session;
    if (!runLaunches(session, *build, options).ok())
        return fmt::print("{}: left out, its -G run takes over 2 s\n", source.name);
    const double plain = medianMs([&] { runLaunches(session, *build, options); });
    Debugger debugger;
    const auto go = [&](const DebugMove& move) {
        return debugger.move(session, *build, {.timeoutSeconds = 60}, move);
    };
    const Breakpoint never{.where = go({.kind = Kind::Into}).debug->pause.value().at.where,
                           .block = Dim3{0, 0, 99}};
    const double forwards = medianMs([&] { go({.kind = Kind::Into}); });
    const double backEarly = medianMs([&] { go({.kind = Kind::Back}); });
    go({.kind = Kind::List});
    const double unhit = medianMs([&] { go({.breakpoints = {never}}); });
    const double backLate = medianMs([&] { go({.kind = Kind::Back}); });
    fmt::print("{}: -G run {:.0f} ms; with a breakpoint never hit {:.2f} times that (at most 1.5); a step "
               "forwards {:.1f} ms (under 50); "
               "backwards {:.0f} ms at the start and {:.0f} ms at the end (under 200)\n",
               source.name, plain, unhit / plain, forwards, backEarly, backLate);
}

}  // namespace

int main(int argc, char** argv) {
    for (int i = 1; i < argc; ++i)
        measure(readSourceFile(argv[i]).value());
}
