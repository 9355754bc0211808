#include "core/base/text/strings.h"
#include "core/lab/session/samples.h"
#include "tests/support/device_fixture.h"

#include <csignal>
#include <thread>

namespace kernellab {

class SessionDeviceTest : public QObject, DeviceFixture {
    Q_OBJECT

    const std::string good_ =
        launchingK("__global__ void c(int* p) { *p = 7; } __global__ void k(int* out) { c<<<1, 1>>>(out); }");
    // Minutes long rather than endless, in case nothing stops it.
    const std::string spinning_ = launchingK(
        "__global__ void k(volatile int* out) { for (long i = 0; i < 400000000 && *out == 0; ++i) {} }");
    const Overrides small_ = {{}, {}, {}, {}, {}, {"n=300", "steps=131"}};

private slots:
    void initTestCase() {
        if (!hasDevice())
            QSKIP("This machine does not have the device.");
    }
    void cleanup() {
        options.timeoutSeconds = 60;
        control = {};
        QCOMPARE(values(run(good_), "out"), "7");
    }

    void reportsAFault() {
        QCOMPARE(idsOf(run(launchingK("__global__ void k(int* out) { out[1ll << 38] = 1; }")).findings),
                 "illegal-address");
    }

    void reportsAnAssertWithItsLine() {
        const RunReport report = run(
            launchingK("__global__ void k(int* out) {\n  printf(\"before\\n\");\n  assert(*out == 1);\n}"));
        KL_VERIFY_CONTAINS(messagesOf(report.findings), "test.cu:3");
        KL_VERIFY_CONTAINS(messagesOf(report.findings), "*out == 1");
        QCOMPARE(report.printed, "before\n");
    }

    void endsALongKernelAtTheTimeOut() {
        options.timeoutSeconds = 0.3;
        QCOMPARE(idsOf(run(spinning_).findings), "run-timeout");
    }

    void endsALongKernelOnStopOrAKill_data() {
        QTest::addColumn<bool>("killed");
        QTest::newRow("stopped") << false;
        QTest::newRow("runner-failed") << true;
    }
    void endsALongKernelOnStopOrAKill() {
        QFETCH(bool, killed);
        std::stop_source stop;
        std::jthread later;
        control = {stop.get_token(), [&](const Progress& progress) {
                       if (progress.text == "Running" && !later.joinable())
                           later = std::jthread([&, id = session.runnerProcessId()] {
                               QTest::qSleep(100);
                               killed ? ::kill(id, SIGKILL) : stop.request_stop();
                           });
                   }};
        QCOMPARE(idsOf(run(spinning_).findings), QTest::currentDataTag());
    }

    void everyRunStartsAfresh() {
        const std::string counting = launchingK("__device__ int runs = 5; __global__ void k(int* out) { "
                                                "static int own; *out += ++runs + ++own; }");
        const std::string leaking = launchingK("__global__ void k(int* out) { char* volatile p = "
                                               "(char*)malloc(5 << 20); *out = p != nullptr; }");
        for (int round = 0; round < 2; ++round)
            QCOMPARE(values(run(counting), "out"), "7");
        for (int round = 0; round < 3; ++round)
            QCOMPARE(values(run(leaking), "out"), "1");
    }

    void runsKernelsWithInternalLinkage() {
        QCOMPARE(values(run(launchingK("static __global__ void k(int* out) { *out = 1; }")), "out"), "1");
        QCOMPARE(values(run(launchingK("namespace { __global__ void k(int* out) { *out = 2; } }")), "out"),
                 "2");
    }

    void runsAVirtualArchAndAProgramWithoutRdc() {
        QCOMPARE(values(run(good_, {"compute_75"}), "out"), "7");
        Overrides plain;
        plain.rdc = false;
        QCOMPARE(values(run(launchingK("__global__ void k(int* out) { *out = 3; }"), plain), "out"), "3");
    }

    void appliesLimits() {
        const std::string tails =
            launchingK("__global__ void c(int* p) { ++*p; }\n__global__ void k(int* out) {"
                       " for (int i = 0; i < 3000; ++i) c<<<1, 1, 0, cudaStreamTailLaunch>>>(out); }",
                       1, "grid = 1\nblock = 1\n[limits]\npending_launches = 4096");
        QCOMPARE(values(run(tails), "out"), "3000");
    }

    void refusesABufferThatCannotFit() {
        QCOMPARE(idsOf(run(replaceAll(good_, "count = 1 ", "count = 1e12 ")).findings), "out-of-memory");
    }

    void comparesEveryStrategyFromTheSameInputs() {
        const CompareReport report = compare(defaultSample().text, small_);
        KL_VERIFY_CLEAN(report.findings);
        QCOMPARE(report.comparison->rows.back().strategy, "own:parent");
        for (const Row& row : report.comparison->rows) {
            QVERIFY2(row.matches(), row.reason.c_str());
            QCOMPARE(row.samplesUs.size() >= 10, testDevice() == DeviceChoice::Gpu);
        }
        const QString compared = values(report, "b");
        QCOMPARE(values(run(defaultSample().text, small_), "b"), compared);
    }

    void marksAWrongParentAndDoesNotTimeIt() {
        const CompareReport report =
            compare(replaceAll(defaultSample().text, "int step = 0", "int step = 1"), small_);
        QCOMPARE(idsOf(report.findings), "output-mismatch other-steps");
        QCOMPARE(report.comparison->rows.back().state, Row::State::Differs);
        QVERIFY(report.comparison->rows.back().samplesUs.empty());
    }

    void restoresDeviceVariablesBetweenStrategies() {
        const std::string text = replaceAll(
            launchingK("__device__ int total = 1; __global__ void k(int* out) { *out = total *= 2; }"),
            "[[launch]]", "[loop]\n// steps = 5");
        const CompareReport report = compare(text);
        KL_VERIFY_CLEAN(report.findings);
        QCOMPARE(values(report, "out"), "32");
    }
};

KL_TEST(SessionDeviceTest)

}  // namespace kernellab

#include "session_device_test.moc"
