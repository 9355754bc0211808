#include "core/base/text/strings.h"
#include "tests/support/device_fixture.h"

#include <random>

namespace kernellab {

/// Steps of several launches, and what stands around them.
class SolverStepsDeviceTest : public QObject, DeviceFixture {
    Q_OBJECT

    static constexpr const char* kBuffers = R"(buffers.out = { type = "int", count = 2 }
buffers.a = { type = "int", init = [1] }
buffers.b = { type = "int", init = [2] }
buffers.c = { type = "int", init = [3] }
buffers.wide = { type = "int", count = 5001, init = 7 }
)";

    static QString inState(const CompareReport& report, Row::State state) {
        QStringList names;
        for (const Row& row : report.comparison.value_or(Comparison()).rows)
            if (row.state == state)
                names << qt(row.strategy);
        return names.join(' ');
    }

private slots:
    void initTestCase() {
        if (!hasDevice())
            QSKIP("This machine does not have the device.");
        options.timeoutSeconds = testDevice() == DeviceChoice::Gpu ? 10 : 60;
    }

    void allAgreeWithTheMeaningOfAStep_data() {
        QTest::addColumn<QString>("source");
        QTest::addColumn<QString>("matching");
        QTest::addColumn<QString>("out");
        QTest::addColumn<int>("steps");
        const QString all =
            "host-sync host-queued graph graph-programmatic graph-programmatic-early graph-replayed "
            "graph-while cooperative device-loop device-tail-chain device-chunked";
        const auto without = [&all](const QString& names) {
            QStringList kept = all.split(' ');
            for (const QString& name : names.split(' '))
                kept.removeAll(name);
            return kept.join(' ');
        };
        const auto row = [](const char* name, const QString& matching, const char* out, int steps,
                            const std::string& settings, const char* code) {
            QTest::newRow(name) << qt(withBlock(code, kBuffers + settings)) << matching << out << steps;
        };
        row("three buffers rotate", all, "205 0", 103,
            R"(loop = { kernel = "k", grid = 1, block = 1, args = ["out", "a"], swap = ["a", "b", "c"], steps = 103 })",
            "__global__ void k(int* out, const int* a) { *out += *a; }");
        row("a large and a small buffer are cleared before each step", all, "5002 450180", 90,
            R"(loop = { steps = 90, zero = ["wide", "a"], launch = [
  { kernel = "add", grid = 40, block = 128, args = ["wide", "a"] },
  { kernel = "sum", grid = 1, block = [8, 3], args = ["wide", "a", "out"] }] })",
            R"(__global__ void add(int* wide, int* a) { int i = blockIdx.x * 128 + threadIdx.x; if (i < 5001) atomicAdd(a, ++wide[i]); }
            __global__ void sum(const int* wide, const int* a, int* out) { if (threadIdx.x == 7 && threadIdx.y == blockDim.y - 1) out[1] += out[0] = *a + wide[5000]; })");
        row("every, with a swap that does not divide it", without("graph-replayed device-loop"), "22 0", 15,
            R"(loop = { kernel = "k", grid = 1, block = 1, args = ["out", "a"], swap = ["a", "b"], until = "out >= 17", reset = false, every = 5, steps = 99 })",
            "__global__ void k(int* out, const int* a) { *out += *a; }");
        row("the reset comes in every step, but not after the last", without("graph-replayed device-loop"),
            "6 16", 16,
            R"(loop = { kernel = "k", grid = 1, block = 1, args = ["out"], until = "out == 6", reset = 5, every = 8, steps = 64 })",
            "__global__ void k(int* out) { *out += ++out[1] > 8; }");
        row("a grid that is sometimes empty", without("graph-replayed graph-while"), "30 0", 10,
            R"(loop = { kernel = "k", grid = ["step % 2", "step + 1"], block = 1, args = ["out"], steps = 10 })",
            "__global__ void k(int* out) { atomicAdd(out, 1); }");
        row("an element is read just before its launch", "host-sync cooperative device-tail-chain", "78 0", 3,
            R"(loop = { steps = 3, launch = [{ kernel = "bump", grid = 1, block = 1, args = ["a"] },
  { kernel = "k", grid = "a[0]", block = 1, args = ["out", { n = "a[0] + 0.5", to = "a" }] }] })",
            R"(struct P { short n; int* to; }; __global__ void bump(int* a) { ++*a; }
            __global__ void k(int* out, P p) { atomicAdd(out, p.n); if (blockIdx.x == 0) *p.to += 2 - (p.n > 2); })");
        row("a sine of the step is the same everywhere, to the last bit", without("graph-replayed"), "0 50",
            50,
            R"x(buffers.x = { type = "double", count = 50 }
loop = { kernel = "k", grid = 1, block = 1, args = ["out", "x", "sin(0.7 * step) * 3.3 + 0.1"], steps = 50 })x",
            "__global__ void k(int* out, double* x, double v) { x[out[1]++] = v; }");
        row("shuffles, votes and a barrier after early returns", all, "1200 400", 4,
            R"(loop = { kernel = "k", grid = 2, block = 64, args = ["out", 100], steps = 4 })",
            R"(__global__ void k(int* out, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= n) return;
            int odd = __popc(__ballot_sync(~0u, i % 2)); __syncthreads(); __syncwarp(); int first = __shfl_sync(~0u, i, 0);
            if (i % 32 == 0) atomicAdd(out, odd); if (i % 2) return; atomicAdd(out, __all_sync(~0u, i % 2 == 0) * 5);
            atomicAdd(out + 1, 2 * (first == i / 32 * 32)); })");
        row("setup runs first, and macros do not reach the generated code", all, "46 0", 3,
            R"(setup = [{ kernel = "k", grid = 1, block = 1, args = ["out", 40] }]
loop = { steps = 3, launch = [{ kernel = "k", grid = 1, block = 1, args = ["out", 2] }, { kernel = "idle", grid = 1, block = 1 }] })",
            "#define size 3\n#define state 4\n#define step 5\nnamespace { __global__ void k(int* out, int "
            "by) { *out += by; } } __global__ void idle() {}");
    }
    void allAgreeWithTheMeaningOfAStep() {
        QFETCH(QString, source);
        QFETCH(int, steps);
        const CompareReport report = compare(source.toStdString());
        KL_VERIFY_CLEAN(report.findings);
        QTEST(inState(report, Row::State::Matches), "matching");
        QTEST(values(report, "out"), "out");
        for (const Row& row : report.comparison->rows)
            QCOMPARE(row.steps, row.matches() ? steps : 0);
        QTEST(values(run(source.toStdString()), "out"), "out");
    }

    /// Against a model of the step in plain C++.
    void randomLoopsFollowTheModel() {
        std::mt19937 random(16);
        for (int trial = 0; trial < 6; ++trial) {
            const int names = 2 + static_cast<int>(random() % 2);
            const int every = 1 + static_cast<int>(random() % 9);
            const int cap = 5 + static_cast<int>(random() % 70);
            const int limit = static_cast<int>(random() % 60);
            std::array<int, 3> storage{1, 2, 3};
            int total = 0;
            int step = 0;
            for (bool isOver = false; !isOver; ++step) {
                int& second = storage[(step + 1) % names];
                second = storage[step % names] + 1;
                total += second * (step + 1);
                isOver = step + 1 == cap || ((step + 1) % every == 0 && second > limit);
            }
            const std::string loop =
                QString(
                    R"(loop = { kernel = "k", grid = 1, block = 1, args = ["out", "a", "b", "step + 1"], zero = "b",
 swap = [%1], until = "b > %2", reset = false, every = %3, steps = %4 })")
                    .arg(names == 2 ? R"("a", "b")" : R"("a", "b", "c")")
                    .arg(limit)
                    .arg(every)
                    .arg(cap)
                    .remove('\n')
                    .toStdString();
            const CompareReport report = compare(withBlock("__global__ void k(int* out, const int* a, int* "
                                                           "b, int by) { *b += *a + 1; *out += *b * by; }",
                                                           kBuffers + loop));
            QVERIFY2(report.ok() && inState(report, Row::State::Failed).isEmpty(),
                     messagesOf(report.findings) + loop.c_str());
            QCOMPARE(values(report, "out"), QString("%1 0").arg(total));
            for (const Row& row : report.comparison->rows)
                QCOMPARE(row.steps, row.matches() ? step : 0);
        }
    }

    void takesKernelsFromSeveralFilesAndWorksWithDebugCode() {
        const Scratch scratch;
        scratch.write(
            "other.cu",
            "struct By { short v; double w; }; __global__ void scale(int* p, By by) { *p *= by.v; }");
        const std::string main =
            scratch.write("main.cu", withBlock("__global__ void add(int* p) { ++*p; }",
                                               std::string("sources = [\"other.cu\"]\n") + kBuffers +
                                                   R"(loop = { steps = 3, zero = "a", launch = [
  { kernel = "add", grid = 1, block = 1, args = ["out"] }, { kernel = "scale", grid = 1, block = 1, args = ["out", { v = 2 }] }] })"));
        CompareReport report = compareLoops(session, *buildFiles({main}), options);
        QVERIFY2(inState(report, Row::State::Failed).isEmpty() && report.ok(), messagesOf(report.findings));
        QCOMPARE(inState(report, Row::State::NotApplicable), "cooperative");
        QCOMPARE(values(report, "out"), "14 0");

        report = compare(
            withBlock(
                "__global__ void k(int* p) { ++*p; }",
                kBuffers +
                    std::string(
                        R"(loop = { kernel = "k", grid = 1, block = 1, args = ["out"], zero = "a", steps = 3 })")),
            {.debugInfo = true});
        KL_VERIFY_CLEAN(report.findings);
        KL_VERIFY_CONTAINS(qt(describeWork(*report.comparison)), "k; 3 steps; --arch sm_90 --std c++17 -G");
    }

    void tracesALoopWithoutItsSetup() {
        const RunReport report = trace(withBlock(
            "__global__ void leaf(int* p) { atomicAdd(p, 1); } __global__ void k(int* p) { leaf<<<1, "
            "1>>>(p); }",
            kBuffers + std::string(R"(setup = [{ kernel = "k", grid = 1, block = 1, args = ["out"] }]
loop = { kernel = "k", grid = "step % 2", block = 1, args = ["out"], until = "out > 3", reset = false, steps = 1000000 })")));
        KL_VERIFY_CLEAN(report.findings);
        QCOMPARE(report.steps, 6);
        QCOMPARE(report.trace->childrenOf(-1).size(), 3U);
        QCOMPARE(report.trace->grids.size(), 6U);
    }

    void namesMistakes_data() {
        QTest::addColumn<QString>("keys");
        QTest::addColumn<QString>("says");
        QTest::newRow("a negative grid") << R"(grid = "1 - step")"
                                         << "In step 2, the grid '1 - step' is -1";
        QTest::newRow("no value") << R"x(grid = "1 / (1 - step)")x"
                                  << "In step 1";
        QTest::newRow("a second element") << R"(grid = "a[1]")"
                                          << "write a[0]";
        QTest::newRow("a buffer as a number") << R"(grid = "a + 1")"
                                              << "write a[0]";
        QTest::newRow("nothing to launch") << "grid = 0"
                                           << "launches nothing";
        QTest::newRow("every alone") << "grid = 1\nevery = 2"
                                     << "has no 'until'";
        QTest::newRow("no outputs") << "grid = 1\noutputs = []"
                                    << "nothing would be compared";
        QTest::newRow("cleared and swapped") << "grid = 1\nzero = \"a\"\nswap = [\"a\", \"wide\"]"
                                             << "the same count";
        QTest::newRow("a kernel and a list") << "grid = 1\n[[loop.launch]]"
                                             << "belongs in that";
    }
    void namesMistakes() {
        QFETCH(QString, keys);
        QFETCH(QString, says);
        const RunReport report = run(
            withBlock("__global__ void k() {}",
                      kBuffers + ("[loop]\nkernel = \"k\"\nblock = 1\nsteps = 4\n" + keys.toStdString())));
        QVERIFY(!report.ok());
        KL_VERIFY_CONTAINS(messagesOf(report.findings), says.toUtf8());
    }
};

KL_TEST(SolverStepsDeviceTest)

}  // namespace kernellab

#include "solver_steps_device_test.moc"
