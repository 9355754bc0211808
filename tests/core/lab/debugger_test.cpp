#include "core/base/text/strings.h"
#include "core/lab/session/debugger.h"
#include "tests/support/device_fixture.h"

#include <fmt/format.h>
#include <random>

namespace kernellab {

class DebuggerTest : public QObject {
    Q_OBJECT

    using Kind = DebugMove::Kind;

    Session session_;
    Debugger debugger_;
    std::shared_ptr<const Build> build_;

    void open(const std::string& code, const std::string& shape = "grid = 1\nblock = 2") {
        build_ = buildText(launchingK(code, 64, shape));
        debugger_ = {};
    }

    RunReport go(const DebugMove& move) {
        return debugger_.move(session_, *build_, {.print = {"out"}}, move);
    }

    static Breakpoint at(int line, const std::string& condition = {}) {
        return {.where = {"test.cu", line}, .condition = condition};
    }

    static QString valuesOf(const DebugStop& stop) {
        QStringList values;
        for (const DebugValue& variable : stop.frames.at(0).variables)
            values << qt(variable.name + "=" + variable.text);
        return values.join(' ');
    }

    static int lineOf(const RunReport& report) {
        return report.debug && report.debug->pause ? report.debug->pause->at.where.line : 0;
    }

    /// Each printf stands on a line of its own, and prints a, b, c and the thread.
    static std::string randomStatements(std::mt19937& random, int depth) {
        const auto name = [&random] { return "abc"[random() % 3]; };
        std::string text;
        for (int i = 0; i < 4; ++i) {
            const auto kind = random() % (depth < 2 ? 8 : 4);
            const char one = name(), other = name();
            if (kind == 0)
                text += fmt::format("{} = {};\n", one, other);
            else if (kind < 3)
                text += fmt::format("{} = {}({}) % 97 + threadIdx.x;\n", one,
                                    kind == 1 ? "inlined" : "called", other);
            else if (kind == 3)
                text += fmt::format("{} = {};\n", one, random() % 9);
            else if (kind < 6)
                text += fmt::format("if ({} % 2) {{\n{}", one, randomStatements(random, depth + 1)) +
                        "} else {\n" + randomStatements(random, depth + 1) + "}\n";
            else
                text += fmt::format("for (int i = 0; i < 3; ++i) {{\nif ({} % 5 == i) {};\n{}}}\n", one,
                                    kind == 6 ? "break" : "continue", randomStatements(random, depth + 1));
            if (random() % 2 == 0)
                text += "printf(\"%d %d %d %d\\n\", a, b, c, threadIdx.x);\n";
        }
        return text;
    }

    static std::string randomKernel(unsigned seed) {
        std::mt19937 random(seed);
        return "__device__ __forceinline__ int inlined(int v) { return v * 3 + 1; }\n__device__ __noinline__ "
               "int called(int v) { return v * 5; }\n"
               "__global__ void k(int* out) {\nint a = threadIdx.x, b = 2, c = 3;\n" +
               randomStatements(random, 0) +
               "printf(\"%d %d %d %d\\n\", a, b, c, threadIdx.x);\nout[threadIdx.x] = a;\n}";
    }

private slots:
    void showsWhatTheKernelPrints() {
        for (unsigned seed = 1; seed <= 12; ++seed) {
            open(randomKernel(seed), "grid = 1\nblock = 35");
            DebugMove move{.kind = Kind::List};
            const QStringList lines = qt(build_->request.sources[0].text).split('\n');
            for (int line = 0; line < lines.size(); ++line)
                if (lines[line].startsWith("printf"))
                    move.breakpoints.push_back(at(line + 1));
            const RunReport report = go(move);
            KL_VERIFY_CLEAN(report.findings);
            std::string shown;
            for (const DebugStop& stop : report.debug->stops) {
                for (const char* name : {"a", "b", "c"})
                    shown += std::ranges::find(stop.frames[0].variables, name, &DebugValue::name)->text + " ";
                shown += std::to_string(stop.at.thread.thread[0]) + "\n";
            }
            QVERIFY(!shown.empty());
            QCOMPARE(qt(shown).split('\n'), qt(report.printed).split('\n'));
        }
    }

    void backwardsMeetsTheSameStates() {
        for (unsigned seed = 20; seed <= 22; ++seed) {
            open(randomKernel(seed));
            const auto stateOf = [](const RunReport& report) {
                return QString::number(lineOf(report)) + valuesOf(report.debug->pause.value()) +
                       qt(report.printed) + QByteArrayView(report.values.at(0).bytes).toByteArray().toHex();
            };
            QStringList states;
            for (RunReport report = go({.kind = Kind::Over});
                 lineOf(report) != 0 && report.debug->pause->at.thread.thread[0] == 0;
                 report = go({.kind = Kind::Over}))
                states << stateOf(report);
            QVERIFY(states.size() > 5);
            while (!states.isEmpty())
                QCOMPARE(stateOf(go({.kind = Kind::Back})), states.takeLast());
        }
    }

    void showsEachKindOfVariable() {
        open(
            R"(struct P { float x; short s[2]; int bits : 3; }; enum Color { Red, Green = 5 }; __shared__ int outer[2];
            template <class T> __device__ T last(const T* values, const int& count) {
                return values[count - 1]; }
            __global__ void k(int* out) { __shared__ int tile[2][2]; __shared__ P one;
                P p{1.5f, {1, -2}, -3}; Color color = Green; double half = 0.5; long long big = -1ll << 40; int unset; int* null = nullptr;
                outer[0] = 8, outer[1] = 9; one = p; for (int i = 0; i < 4; ++i) tile[i / 2][i % 2] = i;
                unset = last(tile[1], 2);
                out[0] = unset + color + half + big + !null; })",
            "grid = 1\nblock = 1");
        const QString shown = valuesOf(go({.breakpoints = {at(7)}}).debug->pause.value());
        for (const char* part : {"out=&out[0]", "outer={8, 9}", "tile={{0, 1}, {2, 3}}",
                                 "one={x = 1.5, s = {1, -2}, bits = -3}", "p={x = 1.5, s", "color=Green",
                                 "half=0.5", "big=-1099511627776", "unset=not set yet", "null=null"})
            KL_VERIFY_CONTAINS(shown, part);
        const DebugStop inside = go({.kind = Kind::Into}).debug->pause.value();
        KL_VERIFY_CONTAINS(valuesOf(inside), "count=2");
        QCOMPARE(inside.frames.at(1).where.line, 7);
        QCOMPARE(lineOf(go({.kind = Kind::Out})), 8);
    }

    void showsMembersCapturesAndNamespacedVariables() {
        open(R"(namespace app { __constant__ int scale = 3; }
            struct Counter { int total; __device__ void add(int by) {
                total += by * app::scale; } };
            __global__ void k(int* out) { Counter counter{4}; int step = 2;
                auto addTwice = [&counter, step] {
                    counter.add(2 * step); };
                addTwice();
                out[0] = counter.total; })",
             "grid = 1\nblock = 1");
        const QString inLambda = valuesOf(go({.breakpoints = {at(6, "step == 2")}}).debug->pause.value());
        KL_VERIFY_CONTAINS(inLambda, "counter={total = 4} step=2");
        KL_VERIFY_CONTAINS(valuesOf(go({.kind = Kind::Into}).debug->pause.value()), "by=4 total=4 scale=3");
    }

    void showsValuesAndTypesAsTheSourceSpellsThem() {
        open(R"(#include <cuda_bf16.h>
            namespace geo { enum class Side : char { Left = -1, Right }; enum Wide : unsigned char { Big = 200 };
                template <class T> struct Base { T x, y; }; }
            struct Node : geo::Base<int> { int y; union { int tag; unsigned bits; }; const Node* next; };
            __global__ void k(int* out) { Node last{}, node{}; enum Local { In = 4 }; struct Own { Local local; } own{In};
                last.x = 7, node.x = 1, node.Base::y = 2, node.y = 3, node.tag = 4, node.next = &last;
                geo::Side side = geo::Side(*out - 1); geo::Wide wide = geo::Wide(*out + 200), other = geo::Wide(*out + 201);
                __half h = 1.5f; __nv_bfloat16 bf = -2.5f; const Node* next = node.next; geo::Base<int> base = node;
                out[0] = int(side) + wide + other + own.local + float(h) + float(bf) + next->x + base.x; })",
             "grid = 1\nblock = 1");
        const DebugStop stop =
            go({.breakpoints = {at(9,
                                   "node.x == 1 && node.y == 3 && node.tag == 4 && wide == 200 && h > 1")}})
                .debug->pause.value();
        for (const char* part : {"node={x = 1, y (hidden) = 2, y = 3, tag = 4, bits = 4", "own={local = In}",
                                 "side=Left", "wide=Big", "other=201", "h=1.5", "bf=-2.5"})
            KL_VERIFY_CONTAINS(valuesOf(stop), part);
        std::map<std::string, DebugValue> byName;
        for (const DebugValue& variable : stop.frames.at(0).variables)
            byName[variable.name] = variable;
        KL_VERIFY_CONTAINS(qt(byName["next"].parts.at(0).text), "{x = 7, ");
        QCOMPARE(qt(byName["side"].type), "geo::Side");
        QCOMPARE(qt(byName["base"].type), "Base<int>");
        QCOMPARE(qt(byName["own"].type), "Own");
    }

    void showsAStructThatPointsToItsOwnKind() {
        open(
            R"(typedef struct Tree Tree; struct Tree { int key; Tree* kids[2]; Tree* __restrict__ up; const Tree* twin; };
            __device__ int keyOf(Tree* tree) {
                return tree->kids[1]->key; }
            __global__ void k(int* out) { Tree leaf{5}, root{1, {nullptr, &leaf}}; out[0] = keyOf(&root); })",
            "grid = 1\nblock = 1");
        const DebugStop stop = go({.breakpoints = {at(3)}}).debug->pause.value();
        const std::vector<DebugValue>& members = stop.frames.at(0).variables.at(0).parts.at(0).parts;
        KL_VERIFY_CONTAINS(qt(members.at(1).text), "{null, 0x");
        QCOMPARE(qt(members.at(2).text + " " + members.at(3).text), "null null");
    }

    void showsPackedFieldsAndVirtualBases() {
        open(R"(struct __attribute__((packed)) Packed { char c; int i; long long wide : 40; };
            struct Top { int t; }; struct Left : virtual Top { int l; }; struct Both : Left, virtual Top { int b; };
            __global__ void k(int* out) { Packed packed{1, -7, -(1ll << 35)}; Both both; both.t = 1, both.l = 2, both.b = 3;
                struct Pair { int x, y; } pair{4, 5}; auto [x, y] = pair; Left& part = both;
                out[0] = packed.i + part.t + x + y; })",
             "grid = 1\nblock = 1");
        const QString shown = valuesOf(go({.breakpoints = {at(5)}}).debug->pause.value());
        KL_VERIFY_CONTAINS(shown, "wide = -34359738368}");
        KL_VERIFY_CONTAINS(shown, "both={l = 2, b = 3, t = 1}");
        KL_VERIFY_CONTAINS(shown, "part={l = 2, t = not known here}");
        QVERIFY2(!shown.contains("__"), qPrintable(shown));
    }

    void aConditionDividesAsTheTypeDoesWhateverItsName() {
        open(R"(typedef float real; typedef int half_count;
            __global__ void k(int* out) { real r = *out + 2; half_count n = *out + 2;
                out[0] = r + n; })",
             "grid = 1\nblock = 1");
        const RunReport report =
            go({.kind = Kind::List, .breakpoints = {at(3, "r / 4 == 0.5 && n / 4 == 0")}});
        KL_VERIFY_CLEAN(report.findings);
        QCOMPARE(report.debug->stops.size(), 1U);
    }

    void followsALaunchAndComesBack() {
        open("__global__ void child(int* out, int v) {\n out[v] = v;\n}\n__global__ void k(int* out) {\n int "
             "v = threadIdx.x + 4;\n child<<<1, 3>>>(out, v);\n}");
        QCOMPARE(lineOf(go({.breakpoints = {at(6, "v == 5 && threadIdx.x > 0")}})), 6);
        const DebugStop child = go({.kind = Kind::Into}).debug->pause.value();
        QCOMPARE(valuesOf(child), "out=&out[0] v=5");
        QCOMPARE(qt(child.frames.at(1).launcher), "thread (1, 0, 0) of block (0, 0, 0)");
        QCOMPARE(child.grids.size(), 2U);
        const DebugStop parent = go({.kind = Kind::Back}).debug->pause.value();
        QCOMPARE(parent.at.where.line, 6);
        QCOMPARE(parent.at.thread.thread[0], 1U);
        QVERIFY(hasFinding(go({.breakpoints = {at(2, "w > 1")}}).findings, "breakpoint"_id));
    }

    void resumesAfterTheRunnerWasUsedForSomethingElse() {
        open("__global__ void k(int* out) {\n out[0] = 1;\n out[1] = 2;\n out[2] = 3;\n}",
             "grid = 1\nblock = 1");
        QCOMPARE(lineOf(go({.breakpoints = {at(3)}})), 3);
        QVERIFY(runLaunches(session_, *build_, {.device = DeviceChoice::Cpu}).ok());
        QCOMPARE(lineOf(go({.kind = Kind::Over})), 4);
    }

    void listsEachLanesWriteAndCountsLines() {
        open("__global__ void k(int* out) {\n atomicAdd(out, threadIdx.x + 1);\n __syncthreads();\n if "
             "(threadIdx.x < 2)\n out[threadIdx.x * 32] = 7;\n}",
             "grid = 1\nblock = 3");
        const RunReport report = go({.kind = Kind::List, .watches = {"out[0]"}, .countsLines = true});
        QStringList changes;
        for (const WatchedWrite& write : report.debug->writes)
            changes << QString("%1:%2>%3").arg(write.at.where.line).arg(write.before[0]).arg(write.after[0]);
        QCOMPARE(changes.join(' '), "2:0>1 2:1>3 2:3>6 5:6>7");
        const LineCount count =
            *std::ranges::find(report.debug->counts, Location{"test.cu", 5}, &LineCount::where);
        QCOMPARE(qt(fmt::format("{} {} {} {}", count.executions, count.lanes, count.requests, count.sectors)),
                 "1 2 1 2");
        const DebugStop there =
            go({.kind = Kind::GoTo, .sighting = report.debug->writes[2].at}).debug->pause.value();
        QCOMPARE(there.at.thread.thread[0], 2U);
        QCOMPARE(there.at.where.line, 2);
        for (const char* wrong : {"out[64]", "our[0]", "out", "out[1.5]"})
            QVERIFY(hasFinding(go({.kind = Kind::List, .watches = {wrong}}).findings, "wrong-call"_id));
    }

    void stopsAtWhatARunFound_data() {
        QTest::addColumn<QString>("statement");
        QTest::addColumn<QString>("id");
        QTest::newRow("fault") << "if (t == 33) out[t * 100] = 1;"
                               << "illegal-address";
        QTest::newRow("assert") << "assert(t != 33);"
                                << "device-assert";
        QTest::newRow("race") << "if (t == 33) out[t] = out[0];"
                              << "data-race";
        QTest::newRow("wait") << "if (t == 33) while (atomicAdd(out + 1, 0) == 0) {}"
                              << "endless-wait";
    }

    void stopsAtWhatARunFound() {
        QFETCH(const QString, statement);
        QFETCH(const QString, id);
        open("#include <cassert>\n__global__ void k(int* out) { int t = threadIdx.x;\n if (t == 1) out[0] = "
             "1;\n" +
                 statement.toStdString() + "\n}",
             "grid = 1\nblock = 64");
        const Finding finding = runLaunches(session_, *build_, {.device = DeviceChoice::Cpu}).findings.at(0);
        QCOMPARE(qt(finding.id.text()), id);
        QVERIFY(canBeDebugged(finding));
        const DebugStop stop = go({.kind = Kind::Fault, .finding = finding}).debug->pause.value();
        QCOMPARE(stop.at.where.line, 4);
        KL_VERIFY_CONTAINS(valuesOf(stop), "t=33");
        QCOMPARE(stop.otherAccess.has_value(), id == "data-race");
        const RunReport earlier =
            go(stop.otherAccess ? DebugMove{.kind = Kind::GoTo, .sighting = *stop.otherAccess}
                                : DebugMove{.kind = Kind::Back});
        QCOMPARE(lineOf(earlier), stop.otherAccess ? 3 : 4);
    }
};

KL_TEST(DebuggerTest)

}  // namespace kernellab

#include "debugger_test.moc"
