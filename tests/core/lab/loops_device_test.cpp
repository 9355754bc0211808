#include "core/base/text/strings.h"
#include "core/lab/session/samples.h"
#include "tests/support/device_fixture.h"

namespace kernellab {

class LoopsDeviceTest : public QObject, DeviceFixture {
    Q_OBJECT

    static constexpr const char* kThatQueue = "host-queued graph graph-programmatic graph-programmatic-early "
                                              "graph-replayed device-loop device-chunked";

    static std::string looping(std::string_view code, const std::string& keys) {
        return withBlock(code, "[buffers]\nout = { type = \"int\", count = 2 }\ndata = { type = \"int\", "
                               "count = 4096, init = \"i * i % 97\" }\n[loop]\n" +
                                   keys);
    }

    /// The strategies that did not match, with why in `reasons`.
    static QString leftOut(const CompareReport& report, QString& reasons) {
        QStringList names;
        for (const Row& row : report.comparison.value_or(Comparison()).rows) {
            if (!row.matches()) {
                names << qt(row.strategy);
                reasons += qt(row.reason) + "\n";
            }
        }
        return names.join(' ');
    }

private slots:
    void initTestCase() {
        if (!hasDevice())
            QSKIP("This machine does not have the device.");
        options.timeoutSeconds = testDevice() == DeviceChoice::Gpu ? 5 : 60;
    }

    void everyStrategyThatAppliesMatches_data() {
        QTest::addColumn<QString>("source");
        QTest::addColumn<QString>("leftOut");
        QTest::addColumn<QString>("out");
        const auto row = [](const char* name, const char* without, const char* out, const char* keys,
                            const char* code) {
            QTest::newRow(name) << qt(looping(code, keys)) << without << out;
        };
        row("early returns before barriers, more blocks than fit", "", "600000 0",
            "kernel = \"k<int>\"\ngrid = [100, 30]\nblock = [32, 4]\nargs = [\"out\"]\nsteps = 5",
            R"(template <class T> __global__ void k(T* out) { __shared__ T s[128]; int t = threadIdx.y * 32 + threadIdx.x;
            if (t >= 40) return; s[t] = 1; __syncthreads(); T v = s[39 - t]; if (t >= 7) { atomicAdd(out, v); return; }
            __syncthreads(); atomicAdd(out, s[t + 1] * (blockIdx.x < gridDim.x && blockIdx.y < gridDim.y && gridDim.y == 30)); })");
        row("reducing barriers", "", "39 0",
            "kernel = \"k\"\ngrid = 1\nblock = 64\nargs = [\"out\"]\nsteps = 3",
            R"(__global__ void k(int* out) { int t = threadIdx.x; if (t >= 32) return; int n = __syncthreads_count(t < 10);
            int all = __syncthreads_and(t < 32), any = __syncthreads_or(t == 3); __syncthreads(); if (t == 0) *out += n + all + 2 * any; })");
        row("the step's index, small types, a read-only pointer", "graph-replayed", "63 0",
            "kernel = \"k\"\ngrid = 1\nblock = 1\nargs = [\"out\", \"data\", \"step * 2\", -1, 0.5]\nsteps = "
            "7",
            "__global__ void k(int* __restrict__ out, const int* __restrict__ data, short s, char c, float "
            "f) { *out += s + data[2] + c * f * 2; }");
        row("one step", "", "1 0", "kernel = \"k\"\ngrid = 1\nblock = 1\nargs = [\"out\"]\nsteps = 1",
            "static __global__ void k(int* out) { ++*out; }");
        row("dynamic shared memory and a struct", "", "36 0",
            "kernel = \"k\"\ngrid = 2\nblock = 2\nshared = 8\nargs = [{ to = \"out\", by = 3 }]\nsteps = 3",
            "struct Job { char by; int* to; }; __global__ void k(Job j) { extern __shared__ int s[]; "
            "s[threadIdx.x] = j.by; __syncthreads(); atomicAdd(j.to, s[1 - threadIdx.x]); }");
        row("a step with children", "graph-programmatic graph-programmatic-early graph-while cooperative",
            "121 0", "kernel = \"k\"\ngrid = 1\nblock = 1\nargs = [\"out\"]\nsteps = 5",
            "__global__ void c(int* out) { ++*out; } __global__ void k(int* out) { *out *= 3; c<<<1, 1, 0, "
            "cudaStreamTailLaunch>>>(out); }");
        row("a helper that reads blockIdx", "cooperative", "12 0",
            "kernel = \"k\"\ngrid = 3\nblock = 1\nargs = [\"out\"]\nsteps = 4",
            "__device__ __noinline__ int mine() { return blockIdx.x; } __global__ void k(int* out) { "
            "atomicAdd(out, mine()); }");
        row("until a flag", kThatQueue, "1 13",
            "kernel = \"k\"\ngrid = 3\nblock = 1\nargs = [\"out\"]\nsteps = 99\nuntil = \"out\"",
            "__global__ void k(int* out) { if (blockIdx.x == 2 && ++out[1] == 13) *out = 1; }");
        row("until a count that is reset", kThatQueue, "0 0",
            "kernel = \"k\"\ngrid = 16\nblock = 256\nargs = [\"out\", \"data\"]\nsteps = 99\nuntil = \"out "
            "== 0\"",
            "__global__ void k(int* out, int* data) { int& v = data[blockIdx.x * 256 + threadIdx.x]; if (v > "
            "0) { v /= 2; atomicAdd(out, 1); } }");
    }
    void everyStrategyThatAppliesMatches() {
        QFETCH(QString, source);
        const CompareReport report = compare(source.toStdString());
        QVERIFY2(report.ok(), messagesOf(report.findings));
        QString reasons;
        QFETCH(QString, leftOut);
        const QString found = LoopsDeviceTest::leftOut(report, reasons);
        QVERIFY2(found == leftOut, qPrintable(found + ": " + reasons));
        QTEST(values(report, "out"), "out");
    }

    void keepsWhatASweepMeasuredBeforeStop() {
        std::stop_source stop;
        control.stop = stop.get_token();
        options.onPartial = [&stop](const Comparison& soFar) {
            if (soFar.rows.back().params.at("n").integer == 512)
                stop.request_stop();
        };
        const CompareReport report =
            compare(replaceAll(defaultSample().text, "n = 4096", "n = { from = 128, to = 4096, times = 4 }"),
                    {{}, {}, {}, {}, {}, {"steps=10"}});
        control = {};
        options.onPartial = {};
        QCOMPARE(report.findings.at(0).id.text(), "stopped");
        QCOMPARE(report.comparison->swept, std::vector<std::string>{"n"});
        QCOMPARE(report.comparison->rows.size(), 24U);
    }

    void showsTheDifferenceBetweenTwoStrategies() {
        const CompareReport report = compare(withBlock(
            "__global__ void k(int* out) { out[1] += 2; } __global__ void p(int* out) { k<<<1, 1>>>(out); }",
            "[buffers]\nout = { type = \"int\", count = 2 }\n[loop]\nkernel = \"k\"\ngrid = 1\nblock = "
            "1\nargs = [\"out\"]\nsteps = 3\n"
            "[[launch]]\nkernel = \"p\"\ngrid = 1\nblock = 1\nargs = [\"out\"]"));
        KL_VERIFY_CONTAINS(messagesOf(report.findings), "out[1] is 2, where host-sync gives 6");
        BufferHandle difference = report.buffers.at(0);
        difference.snapshot = "own:p";
        difference.minus = "graph";
        QCOMPARE(loadAs<double>(session.read(difference, {1, 1}).value().data()), -4.0);
    }

    void setsAndReadsVariablesAndSingleElements() {
        const RunReport report = run(withBlock(
            "struct Node { int* to; short v; }; __constant__ float scale[2][2]; __device__ int total = 5;\n"
            "__global__ void k(Node* nodes) { total += nodes[1].to[3] * scale[1][1] + nodes[1].v; }",
            "[buffers]\nx = { type = \"int\", count = 4, init = \"index\", set = { \"4 - 1\" = 10 } }\n"
            "nodes = { type = \"Node\", count = 2, set = { 1 = { to = \"x\", v = 7 } } }\n"
            "[variables]\nscale = { init = \"i * 2\" }\ntotal = {}\n[[launch]]\nkernel = \"k\"\ngrid = "
            "1\nblock = 1\nargs = [\"nodes\"]"));
        QCOMPARE(values(report, "total"), "72");
        QCOMPARE(values(report, "x"), "0 1 2 10");
        QCOMPARE(session.read(report.buffers[0], {0, 9, 2, 2, 1}).value().size(), 16U);
    }

    void checksTheResult() {
        const auto checking = [this](const std::string& check) {
            return run(launchingK("__global__ void k(int* out) { out[threadIdx.x] = threadIdx.x * 2 % 6; }",
                                  4, "grid = 1\nblock = 4\n[[check]]\nbuffer = \"out\"\n" + check))
                .findings;
        };
        KL_VERIFY_CLEAN(checking("sum = 6\nequals = \"i * 2 % 6\""));
        KL_VERIFY_CONTAINS(messagesOf(checking("sorted = true")), "out[3] is 0");
        KL_VERIFY_CONTAINS(messagesOf(checking("sum = 7")), "adds up to 6");
        KL_VERIFY_CONTAINS(messagesOf(checking("equals = [0, 2, 5, 0]")), "out[2] is 4, and should be 5");
    }

    void writesABufferThatItCanReadBack() {
        const Scratch scratch;
        options.write = {{"out", scratch.path("out.npy")}};
        const std::string code = "__global__ void k(int* out) { out[threadIdx.x] += threadIdx.x; }";
        KL_VERIFY_CLEAN(run(launchingK(code, 3, "grid = 1\nblock = 3")).findings);
        options.write = {};
        QCOMPARE(values(run(replaceAll(launchingK(code, 3, "grid = 1\nblock = 3"), "count = 3",
                                       "init = { file = \"" + scratch.path("out.npy") + "\" }")),
                        "out"),
                 "0 2 4");
    }
};

KL_TEST(LoopsDeviceTest)

}  // namespace kernellab

#include "loops_device_test.moc"
