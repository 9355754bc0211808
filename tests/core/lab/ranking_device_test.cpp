#include "core/base/text/strings.h"
#include "core/lab/session/samples.h"
#include "tests/support/device_fixture.h"

namespace kernellab {

/// A ranking is true, or it is not given.
class RankingDeviceTest : public QObject, DeviceFixture {
    Q_OBJECT

    static Row rowOf(const CompareReport& report, const std::string& strategy) {
        const std::vector<Row> rows = report.comparison.value_or(Comparison()).rows;
        const auto row = std::ranges::find(rows, strategy, &Row::strategy);
        return row == rows.end() ? Row{.strategy = {}, .state = Row::State::NotApplicable} : *row;
    }

    static bool namesNoWinner(const CompareReport& report) {
        return report.comparison && verdict(*report.comparison).starts_with("No winner is named");
    }

    /// `code` has the kernels k and parent, which both take the buffer a.
    static std::string withParent(std::string_view code, const std::string& steps = "10") {
        return withBlock(code, R"(buffers.a = { type = "float", count = 32 }
launch = [{ kernel = "parent", grid = 1, block = 1, args = ["a"] }]
loop = { kernel = "k", grid = 1, block = 32, args = ["a"], steps = )" +
                                   steps + " }");
    }

private slots:
    void initTestCase() {
        if (!hasDevice())
            QSKIP("This machine does not have the device.");
    }

    void countsWhatAnOwnParentRan() {
        const CompareReport report = compare(
            withParent("__global__ void k(float* a) { a[threadIdx.x] = 0.5f * a[threadIdx.x] + 1; }\n"
                       "__global__ void parent(float* a) { for (int s = 0; s < 100; ++s) k<<<1, 32>>>(a); }",
                       "1000"));
        QCOMPARE(idsOf(report.findings), "other-steps");
        QVERIFY(report.ok());
        const Row own = rowOf(report, "own:parent");
        QVERIFY(own.state == Row::State::Unranked && own.samplesUs.empty());
        QCOMPARE(own.steps, 100);
    }

    void ranksAParentOfTheKernelsThatTheStepWraps() {
        const CompareReport report = compare(withParent(
            "__global__ void add(float* a) { *a += 1; } __global__ void twice(float* a) { *a *= 2; }\n"
            "__global__ void k(float* a) { if (threadIdx.x == 0) { add<<<1, 1>>>(a); twice<<<1, 1>>>(a); } "
            "}\n"
            "__global__ void parent(float* a) { for (int s = 0; s < 10; ++s) { add<<<1, 1>>>(a); twice<<<1, "
            "1>>>(a); } }"));
        KL_VERIFY_CLEAN(report.findings);
        QVERIFY(rowOf(report, "own:parent").matches());
    }

    void comparesTheVariablesThatTheStepWrites() {
        const std::string code =
            "__device__ float state[32]; __device__ int turn;\n"
            "__global__ void k(float*) { state[threadIdx.x] += 1.5f + (turn < 0); }\n"
            "__global__ void parent(float* a) { turn = 5; for (int s = 0; s < 10; ++s) k<<<1, 16>>>(a); }";
        KL_VERIFY_CONTAINS(messagesOf(compare(withParent(code)).findings),
                           "own:parent: state[16] is 0, where host-sync gives 15");
        KL_VERIFY_CLEAN(compare(withParent(replaceAll(code, "1, 16", "1, 32"))).findings);
    }

    void aParentThatFaultsIsAnErrorAndTheOthersAreStillCompared() {
        const CompareReport report =
            compare(withParent("__global__ void k(float* a) { a[threadIdx.x] += 1; }\n"
                               "__global__ void parent(float*) { k<<<1, 32>>>(nullptr); }"));
        QVERIFY(!report.ok() && rowOf(report, "own:parent").state == Row::State::Failed);
        QVERIFY(rowOf(report, "graph").matches());
        QVERIFY(values(report, "a").startsWith("10 10"));
    }

    void doubtsWhatIsNotFinite_data() {
        QTest::addColumn<QString>("init");
        QTest::addColumn<QString>("statement");
        QTest::addColumn<QString>("ids");
        QTest::addColumn<bool>("isDoubted");
        QTest::newRow("NaN") << "0"
                             << "v /= v"
                             << "not-finite" << true;
        QTest::newRow("overflow") << "1e30"
                                  << "v *= v"
                                  << "not-finite" << true;
        QTest::newRow("an infinity of the inputs") << "\"1.0 / i\""
                                                   << "v += 1"
                                                   << "" << false;
        QTest::newRow("a NaN of the inputs") << "\"0.0 / i\""
                                             << "v += 1"
                                             << "not-finite" << false;
    }
    void doubtsWhatIsNotFinite() {
        QFETCH(QString, init);
        QFETCH(QString, statement);
        const CompareReport report = compare(withBlock(
            "__global__ void k(float* a) { float& v = a[threadIdx.x]; " + statement.toStdString() + "; }",
            "buffers.a = { type = \"float\", count = 4, init = " + init.toStdString() +
                " }\nloop = { kernel = \"k\", grid = 1, block = 4, args = [\"a\"], steps = 4 }"));
        QTEST(QString(idsOf(report.findings)), "ids");
        QTEST(namesNoWinner(report), "isDoubted");
    }

    void aCheckPassesOnlyOnANanThatItSpellsOut() {
        const std::string text =
            withBlock("__global__ void k(float* a, float* b) { *b = *a /= *a; }",
                      R"(buffers = { a = { type = "float", count = 1 }, b = { type = "float", count = 1 } }
launch = [{ kernel = "k", grid = 1, block = 1, args = ["a", "b"] }]
check = [{ buffer = "a", equals = "b", tolerance = 0.01 }])");
        KL_VERIFY_CONTAINS(messagesOf(run(text).findings), "a NaN equals nothing");
        KL_VERIFY_CLEAN(run(replaceAll(text, "equals = \"b\"", "equals = [nan]")).findings);
    }

    void offersToMakeASkippedLaunchTheSetup() {
        const CompareReport report = compare(
            withBlock("__global__ void fill(float* a) { *a = 8; } __global__ void k(float* a) { *a /= 2; }",
                      "buffers.a = { type = \"float\", count = 1 }\nloop = { kernel = \"k\", grid = 1, block "
                      "= 1, args = [\"a\"], steps = 2 }\n"
                      "[[launch]]\nkernel = \"fill\"\ngrid = 1\nblock = 1\nargs = [\"a\"]"));
        QCOMPARE(idsOf(report.findings), "launch-not-compared");
        QVERIFY(namesNoWinner(report));
        const CompareReport fixed = compare(report.findings[0].remedy.value().value);
        KL_VERIFY_CLEAN(fixed.findings);
        QCOMPARE(values(fixed, "a"), "2");
    }

    void doesNotCallAnOrderWrong_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("advice");
        const std::vector<SourceFile> all = samples();
        QTest::newRow("a worklist")
            << qt(replaceAll(std::ranges::find(all, "knight_search.cu", &SourceFile::name)->text,
                             "// outputs", "// # outputs"))
            << "Set outputs = [\"moves\"";
        QTest::newRow("float atomics")
            << qt(withBlock("__global__ void k(float* sum) { atomicAdd(sum, 1 + 1.0f / (1 + blockIdx.x * 32 "
                            "+ threadIdx.x)); }",
                            "buffers.sum = { type = \"float\", count = 1 }\n[loop]\nsteps = 3\nzero = "
                            "\"sum\"\n[[loop.launch]]\nkernel = "
                            "\"k\"\ngrid = 400\nblock = 32\nargs = [\"sum\"]"))
            << "Set tolerance = 1e-";
    }
    void doesNotCallAnOrderWrong() {
        QFETCH(QString, text);
        QFETCH(QString, advice);
        const CompareReport report = compare(text.toStdString());
        QCOMPARE(idsOf(report.findings), "output-varies");
        QVERIFY(report.ok() && namesNoWinner(report));
        const Remedy remedy = report.findings[0].remedy.value();
        KL_VERIFY_CONTAINS(qt(remedy.label), advice.toUtf8());
        KL_VERIFY_CLEAN(compare(remedy.value).findings);
    }

    void aGeneratedStrategyCostsOnlyItsRow_data() {
        QTest::addColumn<QString>("code");
        QTest::addColumn<QString>("failing");
        // With half a warp's mask, the lanes that have returned cannot answer.
        QTest::newRow("it hangs") << "__global__ void k(int* a) { if (threadIdx.x >= 8) return; int n = "
                                     "__shfl_sync(0xffff, 8 + threadIdx.x, 0); "
                                     "if (threadIdx.x == 0) *a += n; }"
                                  << "cooperative";
        QTest::newRow("it does not build")
            << "__device__ int lab_device_loop; __global__ void k(int* a) { if (threadIdx.x == 0) *a += 8; }"
            << "device-loop";
    }
    void aGeneratedStrategyCostsOnlyItsRow() {
        QFETCH(QString, code);
        QFETCH(QString, failing);
        const double usual =
            std::exchange(options.timeoutSeconds, testDevice() == DeviceChoice::Gpu ? 3 : 60);
        const CompareReport report =
            compare(withBlock(code.toStdString(), R"(buffers.a = { type = "int", count = 1 }
loop = { kernel = "k", grid = 1, block = 32, args = ["a"], steps = 4 })"));
        options.timeoutSeconds = usual;
        QCOMPARE(idsOf(report.findings), "strategy-failed");
        QVERIFY(report.ok());
        for (const Row& row : report.comparison->rows)
            QCOMPARE(row.matches(), qt(row.strategy) != failing);
        QCOMPARE(values(report, "a"), "32");
    }
};

KL_TEST(RankingDeviceTest)

}  // namespace kernellab

#include "ranking_device_test.moc"
