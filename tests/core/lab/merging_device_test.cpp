#include "core/base/text/strings.h"
#include "core/lab/session/samples.h"
#include "tests/support/device_fixture.h"

namespace kernellab {

class MergingDeviceTest : public QObject {
    Q_OBJECT

    DeviceFixture device_;

    static Row rowOf(const CompareReport& report, const std::string& name) {
        for (const Row& row : report.comparison.value_or(Comparison()).rows)
            if (row.strategy == name)
                return row;
        return {.strategy = name,
                .state = Row::State::Failed,
                .reason = messagesOf(report.findings).toStdString()};
    }

    /// Empty if both exact forms match.
    static QString whyNotMerged(const CompareReport& report) {
        for (const char* name : {"merged", "merged-host"})
            if (const Row row = rowOf(report, name); !row.matches())
                return qt(row.strategy + ": " + row.reason);
        return {};
    }

    static std::string fileText(const QString& path) { return readFile(path.toStdString(), 1 << 20).value(); }

private slots:
    void initTestCase() {
        if (!device_.hasDevice())
            QSKIP("This machine does not have the device.");
    }

    void mergesOrRefusesEachCase_data() {
        QTest::addColumn<QString>("path");
        QTest::addColumn<QString>("refusal");
        const std::map<QString, QString> refused{{"heap_to_child", "Line 50: A copy"},
                                                 {"stream_order", "Line 40: Events"}};
        for (const char* folder : {"tests/cases/nested", "tests/cases/experiments"})
            for (const QFileInfo& file : QDir(folder).entryInfoList({"*.cu"}))
                if (const std::string text = fileText(file.filePath()); contains(text, "<<<") &&
                                                                        !contains(text, "[loop]") &&
                                                                        !file.baseName().startsWith("fault"))
                    QTest::newRow(qPrintable(file.baseName()))
                        << file.filePath()
                        << (refused.contains(file.baseName()) ? refused.at(file.baseName()) : "");
    }
    void mergesOrRefusesEachCase() {
        QFETCH(QString, path);
        QFETCH(QString, refusal);
        const CompareReport report = device_.compare(fileText(path));
        QVERIFY2(report.ok(), messagesOf(report.findings));
        QVERIFY2(refusal.isEmpty() ? whyNotMerged(report).isEmpty() : whyNotMerged(report).contains(refusal),
                 qPrintable(whyNotMerged(report)));
        QCOMPARE(rowOf(report, "merged").summary().has_value(),
                 refusal.isEmpty() && testDevice() == DeviceChoice::Gpu);
    }

    void keepsTheOrderOfRandomTrees() {
        const CompareReport report = device_.compare(fileText("tests/cases/nested/random_tree.cu"),
                                                     {.assignments = {"seed=1,2,3,4,5,6,7,8,9,10,11,12"}});
        KL_VERIFY_CLEAN(report.findings);
        QCOMPARE(report.comparison->rows.size(), 48U);
        for (const Row& row : report.comparison->rows)
            QVERIFY2(row.matches() == (row.strategy != "merged-independent"),
                     qPrintable(qt(row.strategy + row.reason)));
        QVERIFY(std::ranges::any_of(report.comparison->rows, [](const Row& row) {
            return row.strategy == "as-written" && row.counts.deviceLaunches > 50U;
        }));
    }

    void threadsThatShareDataAreNotIndependent() {
        const CompareReport report =
            device_.compare(launchingK("__global__ void add(int* out, int v) { *out += v; }\n__global__ void "
                                       "k(int* out) { add<<<1, 1>>>(out, threadIdx.x); }",
                                       1, "grid = 1\nblock = 64"));
        KL_VERIFY_CLEAN(report.findings);
        QCOMPARE(whyNotMerged(report), "");
        QCOMPARE(rowOf(report, "merged-independent").state, Row::State::Unranked);
        KL_VERIFY_CONTAINS(qt(rowOf(report, "merged-independent").reason), "line 1 races with line 1");
        QCOMPARE(device_.values(report, "out"), "2016");
        QCOMPARE(rowOf(report, "as-written").counts.deviceLaunches, 64U);
    }

    void makesRoomForMoreBlocksThanItExpected() {
        const CompareReport report =
            device_.compare(launchingK("__global__ void mark(int* out) { __syncthreads(); atomicAdd(out, 1); "
                                       "}\n__global__ void k(int* out) { mark<<<4500, 1>>>(out); }",
                                       1, "grid = 9\nblock = 1"));
        QCOMPARE(whyNotMerged(report), "");
        QCOMPARE(device_.values(report, "out"), "40500");
    }

    void mergesTemplatesStructsAndWhatSetupLaunches() {
        const CompareReport report = device_.compare(withBlock(
            R"(struct Table { char tag; short values[6]; };
namespace { template <class T> __global__ void pick(const __grid_constant__ Table table, T* out) { out[threadIdx.x] += (&table)->values[threadIdx.x] + table.tag; } }
__global__ void k(int* out) { pick<<<1, 6>>>(Table{-1, {1, 2, 3, 4, 5, 6}}, out); if (cudaGetLastError()) out[0] = -1; })",
            "[buffers]\nout = { type = \"int\", count = 6 }\n[[setup]]\nkernel = \"k\"\ngrid = 1\nblock = "
            "1\nargs = [\"out\"]\n[[launch]]\nkernel = \"k\"\ngrid = 1\nblock = 1\nargs = [\"out\"]"));
        QCOMPARE(whyNotMerged(report), "");
        QCOMPARE(device_.values(report, "out"), "0 2 4 6 8 10");
    }

    void mergesAChildOfAnotherFile() {
        const auto build = buildExperiment(
            {.sources = {
                 {"a.cu",
                  launchingK(
                      "__global__ void child(int*);\n__global__ void k(int* out) { child<<<2, 2>>>(out); }")},
                 {"b.cu", "static __device__ int each = 3;\n__global__ void child(int* out) { atomicAdd(out, "
                          "*(volatile int*)&each); }"}}});
        const CompareReport report = compareLoops(device_.session, *build, device_.options);
        QCOMPARE(whyNotMerged(report), "");
        QCOMPARE(device_.values(report, "out"), "12");
    }

    void refusesAHelperThatReadsAnIndex() {
        const CompareReport report = device_.compare(launchingK(
            "__device__ __noinline__ int rank() { return threadIdx.x; }\n__global__ void child(int* out) { "
            "out[rank()] = 1; }\n__global__ void k(int* out) { child<<<1, 1>>>(out); }"));
        QCOMPARE(idsOf(report.findings), "cannot-merge");
        QCOMPARE(report.findings[0].where.line, 1);
        QVERIFY(report.ok());
    }

    void aFailedLaunchIsStillReported() {
        const CompareReport report =
            device_.compare(launchingK("__global__ void child(int* out) { *out = 1; }\n__global__ void "
                                       "k(int* out) { child<<<1, 2000>>>(out); }"));
        QCOMPARE(idsOf(report.findings), "invalid-launch-config");
        QVERIFY(std::ranges::none_of(report.comparison->rows, &Row::matches));
    }

    void checksVariantsAgainstTheSameOutputs() {
        const auto compare = [this](const std::string& top) {
            return device_.compare(withBlock(
                "#ifndef BY\n#define BY 1\n#endif\n__device__ int spare[BY];\n"
                "__global__ void k(int* out, int* scratch) { for (int i = 0; i < 6; i += BY) *out += BY; "
                "*scratch = spare[0] = BY; }\n"
                "__global__ void direct(int* out, int v) { *out = v; }",
                top + "[buffers]\nout = { type = \"int\", count = 1 }\nscratch = { type = \"int\", count = 1 "
                      "}\n"
                      "[[launch]]\nkernel = \"k\"\ngrid = 1\nblock = 1\nargs = [\"out\", \"scratch\"]\n"
                      "[[variant]]\nname = \"by 2\"\ndefine = [\"BY=2\"]\n[[variant]]\nname = \"by "
                      "4\"\ndefine = { BY = 4 }\n"
                      "[[variant]]\nname = \"direct\"\n[[variant.launch]]\nkernel = \"direct\"\ngrid = "
                      "1\nblock = 1\nargs = [\"out\", 6]"));
        };
        const CompareReport report = compare("outputs = [\"out\"]\n");
        QVERIFY(rowOf(report, "variant:by 2").matches() && rowOf(report, "variant:direct").matches());
        KL_VERIFY_CONTAINS(qt(rowOf(report, "variant:by 4").reason), "out[0] is 8, where as-written gives 6");
        QCOMPARE(idsOf(report.findings), "output-mismatch");
        QCOMPARE(rowOf(report, "merged").state, Row::State::NotApplicable);
        QCOMPARE(rowOf(compare(""), "variant:by 2").state, Row::State::Differs);
    }

    void saysWhyTheWinnerWins() {
        const auto row = [](const char* name, double n, double us, std::uint64_t children) {
            return Row{.strategy = name,
                       .params = {{"n", Number::ofReal(n)}},
                       .samplesUs = {us, us},
                       .counts = {.hostLaunches = 1, .deviceLaunches = children},
                       .steps = 1};
        };
        Comparison comparison{.device = {},
                              .rows = {row("as-written", 10, 1000, 1000), row("merged", 10, 100, 100),
                                       row("merged-independent", 10, 50, 50)},
                              .code = {}};
        QCOMPARE(verdict(comparison),
                 "merged-independent is fastest at 50.0 µs, 20.0 times as fast as as-written: it launches 51 "
                 "grids in place of 1,001, and saves 1.00 µs for each that it leaves out. "
                 "That assumes independent threads; without the assumption, merged is 10.0 times as fast as "
                 "as-written.");
        comparison.swept = {"n"};
        comparison.rows = {row("as-written", 10, 100, 8), row("variant:flat", 10, 10, 0),
                           row("as-written", 1000, 100, 8), row("variant:flat", 1000, 1000, 0)};
        KL_VERIFY_CONTAINS(qt(verdict(comparison)), "nesting as written starts paying at about n = 100");
    }

    void threadsMayReturnBetweenBarriersAndCalls() {
        for (const std::string inlining : {"__noinline__", "__forceinline__"}) {
            const CompareReport report = device_.compare(
                launchingK("__device__ " + inlining + R"( void add(int* out, int v) { atomicAdd(out, v); }
                __global__ void child(int* out) { __shared__ int s[128]; int t = threadIdx.x; if (t >= 40) return; s[t] = 1; __syncthreads();
                if (t >= 7) { add(out, s[39 - t]); return; } __syncthreads(); add(out, s[t + 1]); }
                __global__ void k(int* out) { child<<<300, 128>>>(out); })",
                           1, "grid = 1\nblock = 2"));
            KL_VERIFY_CLEAN(report.findings);
            QVERIFY(rowOf(report, "merged").matches() && rowOf(report, "merged-host").matches());
            QCOMPARE(device_.values(report, "out"), "24000");
        }
    }
};

KL_TEST(MergingDeviceTest)

}  // namespace kernellab

#include "merging_device_test.moc"
