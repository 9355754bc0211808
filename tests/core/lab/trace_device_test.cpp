#include "core/base/text/strings.h"
#include "core/experiment/trace/summary.h"
#include "core/lab/session/samples.h"
#include "core/runner/protocol/launch_errors.h"
#include "tests/support/device_fixture.h"

#include <QDir>
#include <QFileInfo>
#include <fmt/core.h>

namespace kernellab {

class TraceDeviceTest : public QObject {
    Q_OBJECT
    DeviceFixture device_;

    static QString outline(const Trace& trace) {
        std::string text;
        for (int i = 0; i < std::ssize(trace.grids); ++i) {
            const GridRecord& grid = trace.grids[i];
            text +=
                fmt::format("{} {} {} line {} by {}.{} {}\n", grid.parent, launchText(grid),
                            nameOf(streamOf(grid)), grid.where.line, grid.fromBlock[0], grid.fromThread[0],
                            grid.error == 0 ? join(trace.argumentsOf(i), ", ") : errorText(grid.error).name);
        }
        return qt(text);
    }

private slots:
    void initTestCase() {
        if (!device_.hasDevice())
            QSKIP("This machine does not have the device.");
    }

    void recordsEachKindOfLaunch() {
        const RunReport report = device_.trace(
            launchingK("template <class T> __global__ void put(int* p, T v) { atomicAdd(p, (int)v); }\n"
                       "__global__ void down(int* p, char n) { if (n > 0) down<<<1, 1, 0, "
                       "cudaStreamTailLaunch>>>(p, n - 1); }\n"
                       "__device__ __noinline__ void helper(int* p) { put<<<dim3(1, 2), 1, 8, "
                       "cudaStreamFireAndForget>>>(p + 1, 2.5f); }\n"
                       "__global__ void k(int* out) { if (blockIdx.x == 0 || threadIdx.x != 3) return;\n"
                       "  helper(out); down<<<1, 1>>>(out, 1);\n"
                       "  auto which = out[2] ? down : put<char>; which<<<1, 1>>>(out, 7);\n"
                       "  put<<<1, 2000 + out[2]>>>(out, 1); }",
                       3, "grid = 2\nblock = 4"));
        QVERIFY2(report.trace, messagesOf(report.findings));
        QCOMPARE(outline(*report.trace).section('\n', 1),
                 "0 put<float><<<(1, 2, 1), 1, 8>>> fire-and-forget line 3 by 1.3 p = out + 1, v = 2.5\n"
                 "0 down<<<1, 1>>> null line 5 by 1.3 p = out, n = 1\n"
                 "2 down<<<1, 1>>> tail line 2 by 0.0 p = out, n = 0\n"
                 "0 put<char><<<1, 1>>> null line 6 by 1.3 p = out, v = 7\n"
                 "0 put<int><<<1, 2000>>> null line 7 by 1.3 cudaErrorInvalidConfiguration\n");
        QCOMPARE(idsOf(report.findings), "invalid-launch-config");
        QCOMPARE(device_.values(report, "out"), "7 4 0");
        const std::vector<GridRecord>& grids = report.trace->grids;
        QVERIFY(grids[3].issued <= grids[2].end && grids[2].end <= grids[3].start &&
                grids[3].end <= grids[4].start);
        QCOMPARE(report.trace->hasTimes, testDevice() == DeviceChoice::Gpu);
    }

    void followsLaunchesAcrossFiles() {
        const Scratch scratch;
        scratch.write(
            "other.cu",
            "__global__ void leaf(int* p) { *p = 4; }\n__device__ void start(int* p) { leaf<<<1, 1>>>(p); }");
        const std::string main = scratch.write(
            "main.cu", withBlock("__global__ void leaf(int*); __device__ void start(int*);\n__global__ void "
                                 "k(int* p) { start(p); leaf<<<1, 1>>>(p + 1); }",
                                 "sources = [\"other.cu\"]\n[buffers]\nout = { type = \"int\", count = 2 "
                                 "}\n[[launch]]\nkernel = \"k\"\ngrid = 1\nblock = 1\nargs = [\"out\"]"));
        const RunReport report = traceLaunches(device_.session, *buildFiles({main}), device_.options);
        QCOMPARE(device_.values(report, "out"), "4 4");
        QCOMPARE(report.trace->childrenOf(0).size(), 2U);
        QVERIFY(report.trace->grids[1].where.file.ends_with("other.cu"));
    }

    void givesTheTreeAndTheResultsOfTheCpuDevice_data() {
        QTest::addColumn<QString>("text");
        for (const SourceFile& sample : samples())
            if (contains(sample.text, "[[launch]]"))
                QTest::newRow(sample.name.c_str()) << qt(sample.text);
    }
    void givesTheTreeAndTheResultsOfTheCpuDevice() {
        QFETCH(QString, text);
        const RunReport report = device_.trace(text.toStdString());
        KL_VERIFY_CLEAN(report.findings);
        Session session;
        const RunReport simulated =
            traceLaunches(session, *buildText(text.toStdString()), {DeviceChoice::Cpu, 60});
        QCOMPARE(outline(*report.trace), outline(*simulated.trace));
        QCOMPARE(report.printed, device_.run(text.toStdString()).printed);
    }

    void childrenThatRunSideBySideAreNotTooSmall() {
        const auto areTooSmall = [this](const std::string& stream, int naps) {
            return summarize(*device_
                                  .trace(launchingK(
                                      "__global__ void leaf(int naps) { while (naps--) __nanosleep(1000); "
                                      "}\n__global__ void k(int*) { for (int i = 0; "
                                      "i < 16; ++i) leaf<<<1, 32, 0, " +
                                      stream + ">>>(" + std::to_string(naps) + "); }"))
                                  .trace)
                .childrenAreTooSmall;
        };
        QVERIFY(areTooSmall("0", 0));
        QVERIFY(!areTooSmall("cudaStreamFireAndForget", 200));
    }

    void seesTheEndOfAnEarlyBlockThatRunsLong() {
        if (testDevice() != DeviceChoice::Gpu)
            QSKIP("Only a GPU has times.");
        const RunReport report =
            device_.trace(launchingK("__global__ void k(int*) { for (long long from = clock64(); blockIdx.x "
                                     "== 100 && threadIdx.x == 200 && "
                                     "clock64() - from < 2000000;) {} }",
                                     1, "grid = 20000\nblock = 256"));
        QVERIFY(report.trace->timerStepNs > 0);
        QVERIFY(report.trace->grids[0].end > 500'000);
    }

    void showsNoTimeFinerThanTheTimer() {
        Trace trace;
        trace.timerStepNs = 32;
        QCOMPARE(qt(formatNs(7232, trace)), "7.2 µs");
        trace.timerStepNs = 1024;
        QCOMPARE(qt(formatNs(7168, trace)), "7 µs");
        QCOMPARE(qt(formatNs(0, trace)), "under 1 µs");
    }

    void saysWhatItDropped() {
        const RunReport report =
            device_.trace(launchingK("__global__ void leaf(int) {}\n__global__ void k(int* out) { leaf<<<1, "
                                     "2000 + *out>>>(blockIdx.x + threadIdx.x); }",
                                     1, "grid = 1000\nblock = 256"));
        QCOMPARE(report.trace->dropped, 256'001 - kMaxTracedGrids);
        QVERIFY(hasFinding(report.findings, "trace-full"_id));
        KL_VERIFY_CONTAINS(messagesOf(report.findings), "256,000 launches");
    }

    void compareDoesNotTimeAParentThatLosesLaunches() {
        const CompareReport report =
            device_.compare(withBlock("__global__ void step(int* out) { *out = 1; }\n"
                                      "__global__ void k(int* out) { for (int i = 0; i < 3000; ++i) "
                                      "step<<<1, 1, 0, cudaStreamTailLaunch>>>(out); }",
                                      "[buffers]\nout = { type = \"int\", count = 1 }\n[[launch]]\nkernel = "
                                      "\"k\"\ngrid = 1\nblock = 1\nargs = [\"out\"]\n[loop]\nkernel = "
                                      "\"step\"\ngrid = 1\nblock = 1\nargs = [\"out\"]\nsteps = 4"));
        QCOMPARE(idsOf(report.findings), "pending-launch-limit");
        QVERIFY(report.comparison->rows.back().state == Row::State::Failed &&
                report.comparison->rows.back().samplesUs.empty());
    }

    /// These need no GPU, so they also guard the rewriting where there is none.
    void everyExperimentLinksWithTheAdditions() {
        for (const QFileInfo& file : QDir("tests/cases/experiments").entryInfoList({"*.cu"})) {
            const auto build = buildFiles({file.filePath().toStdString()});
            for (const auto& instrumented :
                 {withTracing(*build->program, 1), withGridCounts(*build->program), build->counting()})
                QVERIFY2(instrumented, file.fileName().toUtf8() +
                                           messagesOf(instrumented ? Findings() : instrumented.error()));
        }
    }

    void refusesAKernelThatHasNoRoom() {
        for (const char* code :
             {"struct B { char b[4096]; }; __global__ void c(B) {} __global__ void k() { c<<<1, 1>>>(B()); }",
              "__global__ void c() {} __device__ __noinline__ void h() { c<<<1, 1>>>(); }\n"
              "__global__ void k(int* p) { __shared__ int s[12288]; s[*p] = 1; __syncthreads(); *p = s[1]; "
              "h(); }"}) {
            const auto traced = withTracing(*buildText(code)->program, 1);
            QVERIFY2(!traced && contains(traced.error()[0].message, "tracing needs 4"),
                     traced ? code : messagesOf(traced.error()).constData());
        }
    }

    void seesTheLaunchesOfTheOldRuntime() {
        const std::string text =
            launchingK("__global__ void child(int* out) { atomicAdd(out, 1); }\n"
                       "__global__ void k(int* out) { child<<<2, 3>>>(out); child<<<1, 2000>>>(out); }");
        const Overrides old{.defines = {"CUDA_FORCE_CDP1_IF_SUPPORTED"}};
        QCOMPARE(idsOf(device_.run(text, old).findings), "invalid-launch-config");
        const RunReport report = device_.trace(text, old);
        QCOMPARE(report.trace->grids.size(), 3U);
        QCOMPARE(device_.values(report, "out"), "6");
    }
};

KL_TEST(TraceDeviceTest)

}  // namespace kernellab

#include "trace_device_test.moc"
