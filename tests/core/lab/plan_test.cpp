#include "core/base/data/npy.h"
#include "core/base/text/strings.h"
#include "core/experiment/compare/strategies.h"
#include "tests/support/builds.h"

namespace kernellab {

class PlanTest : public QObject {
    Q_OBJECT

    static constexpr const char* kCode =
        "struct Job { char tag; double scale; int weights[2]; float* out; }; __device__ int helper() { "
        "return 1; } "
        "template <class T> __global__ void sum(T* p) {} __global__ void walk(float* a, short n, float x) {} "
        "__global__ void job(Job j) {} extern \"C\" __global__ void plain(const float* __restrict__ a, long "
        "long n) {} "
        "namespace { __global__ void step(Job j, int k) {} }";
    static constexpr const char* kBuffers =
        "[params]\nn = 8\n[buffers]\na = { type = \"float\", count = \"n\" }\n";

    static std::string launching(const std::string& kernel, const std::string& args) {
        return std::string(kBuffers) + "[[launch]]\nkernel = \"" + kernel +
               "\"\ngrid = 1\nblock = 1\nargs = " + args;
    }

    static Result<Plan> planOf(const Build& build) {
        KL_ASSIGN(const Params params, resolveParams(build.experiment, build.request.overrides.assignments));
        return makePlan({build.experiment, *build.program}, params);
    }

private slots:
    void pointsAtTheMistake_data() {
        QTest::addColumn<QString>("toml");
        QTest::addColumn<QString>("place");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* name, const std::string& toml, const char* place,
                            const char* message) { QTest::newRow(name) << qt(toml) << place << message; };
        row("syntax", "[params]\nn = = 1", "4:8", "not valid TOML");
        row("section", "[buffer]", "3:5", "Did you mean 'buffers'?");
        row("key", "[buffers]\na = { type = \"int\", cuont = 1 }", "4:24", "Did you mean 'count'?");
        row("type", "[buffers]\na = { type = \"flaot\", count = 1 }", "4:17", "Did you mean 'float'?");
        row("negative count", "[buffers]\na = { type = \"int\", count = -1 }", "4:32", "at least 0");
        row("short list", "[buffers]\na = { type = \"int\", count = 3, init = [1] }", "4:42",
            "lists 1 value");
        row("init", "[buffers]\na = { type = \"int\", count = 3, init = \"randm\" }", "4:42",
            "Did you mean 'random'?");
        row("kernel", launching("wlak", "[]"), "8:13", "Did you mean 'walk'?");
        row("device function", launching("helper", "[]"), "8:13", "__device__ function");
        row("bare template", launching("sum", "[\"a\"]"), "8:13", "is a template");
        row("bad instance", launching("sum<nope>", "[\"a\"]"), "8:13", "\"nope\" is undefined");
        row("argument count", launching("walk", "[\"a\"]"), "11:11", "takes 3 arguments");
        row("number for a pointer", launching("walk", "[5, 1, 1]"), "11:12", "is a pointer");
        row("buffer for a number", launching("plain", R"(["a", "a"])"), "11:17", "is a buffer");
        row("too large", launching("walk", "[\"a\", 40000, 1]"), "11:17", "cannot hold 40000");
        row("field", launching("job", "[{ scael = 1 }]"), "11:14", "Did you mean 'scale'?");
        row("block", replaceAll(launching("job", "[{}]"), "block = 1", "block = [64, 32]"), "10:12",
            "more than 1,024 threads");
        row("wrong buffer type", launching("sum<int>", "[\"a\"]"), "8:13", "holds float");
        row("option in a define", "define = [\"-o /tmp/x\"]", "3:14", "not a macro definition");
        row("deep key", replaceAll(std::string(200000, 'a'), "a", "a.") + "a = 1", "3", "more than 32 parts");
    }
    void pointsAtTheMistake() {
        QFETCH(QString, toml);
        QFETCH(QString, place);
        QFETCH(QString, message);
        const Findings findings = buildText(withBlock(kCode, toml.toStdString()))->findings;
        KL_VERIFY_CONTAINS(messagesOf(findings), "test.cu:" + place + ": ");
        KL_VERIFY_CONTAINS(messagesOf(findings), message);
    }

    void stillBuildsTheCodeUnderABrokenBlock() {
        const auto build = buildText("// /// kernellab\n// n = 1\n__global__ void k() {}");
        KL_VERIFY_CONTAINS(messagesOf(build->findings), "not closed");
        QVERIFY(build->program->findSymbol("_Z1kv"));
    }

    void convertsArgumentsToTheKernelsTypes() {
        Overrides overrides;
        overrides.assignments = {"n=2*3"};
        const Launch launch =
            planOf(*buildText(withBlock(kCode, launching("walk", R"(["a", "-n", "n / 4"])")), overrides))
                .value()
                .launches[0];
        QCOMPARE(launch.pointers.size(), 1U);
        QCOMPARE(loadAs<short>(&launch.parameters[8]), -6);
        QCOMPARE(loadAs<float>(&launch.parameters[12]), 1.0F);
    }

    void laysOutAStructAsTheCompilerDoes() {
        const auto build = buildText(
            withBlock(kCode, launching("job", R"([{ scale = 2.5, weights = [3, "n"], out = "a" }])")));
        KL_VERIFY_CLEAN(build->findings);
        const Launch launch = planOf(*build).value().launches[0];
        QCOMPARE(loadAs<double>(&launch.parameters[8]), 2.5);
        QCOMPARE(loadAs<int>(&launch.parameters[20]), 8);
        QCOMPARE(launch.pointers.at(0).offset, 24U);
    }

    void takesAnotherLetterCaseAndDataFiles() {
        const Scratch scratch;
        const double values[] = {1.5, -2};
        scratch.write("Data.NPY", npyHeader(scalarType(Scalar::F64), 2).value() +
                                      std::string(reinterpret_cast<const char*>(values), sizeof values));
        const auto build = buildFiles({scratch.write(
            "k.cu",
            withBlock(kCode, "[Buffers]\nx = { Type = \"FLOAT\", init = { file = \"data.npy\" } }"))});
        const BufferSpec buffer = planOf(*build).value().buffers.at(0);
        QCOMPARE(buffer.count, 2U);
        QCOMPARE(loadAs<float>(&buffer.patches.at(0).bytes[4]), -2.0F);
    }

    void proposesABlockThatChecksOut() {
        const std::string code =
            "__global__ void child(float* out, int i) { out[i] = 1; }\n"
            "__global__ void parent(const int* keys, float* out, int count, float scale, bool b, int2 v) {\n"
            "  int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < count) child<<<1, 1>>>(out, keys[i]); "
            "}";
        const auto accepted = buildText(buildText(code)->proposal + code);
        KL_VERIFY_CLEAN(accepted->findings);
        const Plan plan = planOf(*accepted).value();
        QCOMPARE(plan.launches.size(), 1U);
        QCOMPARE(plan.bufferNames(), (std::vector<std::string>{"keys", "out"}));
        QCOMPARE(volume(plan.launches[0].grid) * volume(plan.launches[0].block), plan.buffers[0].count);
    }

    void generatesParentsForAwkwardSteps_data() {
        QTest::addColumn<QString>("args");
        QTest::newRow("plain") << R"(["a", "step * 2"])";
        QTest::newRow("sum<float>") << R"(["a"])";
        QTest::newRow("step") << R"([{ scale = "step / 2.0", out = "a" }, "step"])";
    }
    void generatesParentsForAwkwardSteps() {
        QFETCH(QString, args);
        const std::string toml = replaceAll(launching(QTest::currentDataTag(), args.toStdString()),
                                            "[[launch]]", "[loop]\nsteps = 3");
        const auto build = buildText(withBlock(std::string(kCode) + "\n#define steps 4", toml));
        KL_VERIFY_CLEAN(build->findings);
        const Contest contest =
            prepareContest({build->experiment, *build->program}, planOf(*build).value().params).value();
        for (const Strategy& strategy : contest.strategies)
            QVERIFY2(strategy.canRun() || strategy.name == "graph-replayed", strategy.whyNot.c_str());
    }
};

KL_TEST(PlanTest)

}  // namespace kernellab

#include "plan_test.moc"
