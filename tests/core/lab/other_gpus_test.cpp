#include "core/analysis/listing/occupancy.h"
#include "core/base/text/strings.h"
#include "core/code/binary/cubin.h"
#include "core/compiler/program/builder.h"
#include "core/lab/session/quick_fixes.h"
#include "core/lab/session/samples.h"
#include "tests/support/device_fixture.h"
#include "tests/support/stand_in.h"

#include <fmt/core.h>

namespace kernellab {
namespace {

const std::string kParent = launchingK(
    "__global__ void child(int* out) { *out = 7; }\n__global__ void k(int* out) { child<<<1, 1>>>(out); }");

}  // namespace

class OtherGpusTest : public QObject {
    Q_OBJECT

    std::map<int, std::string> roots_;  // For KERNELLAB_CUDA, by major version.

    /// As if only those toolkits were installed.
    void install(const std::set<int>& majors) {
        std::string folders = "/nowhere";
        for (const int major : majors)
            folders += roots_.at(major);
        qputenv("KERNELLAB_CUDA", folders.c_str());
        searchForToolkitAgain();
    }

    static std::shared_ptr<const Build> buildFor(Session& session, const std::string& text,
                                                 const Overrides& overrides = {}) {
        return buildExperiment({.sources = {{"test.cu", text}},
                                .overrides = overrides,
                                .gpu = targetOf(session.chooseDevice(DeviceChoice::Gpu).value())});
    }

    static CompareReport compareOn(const std::vector<std::string>& runner, const std::string& steps = "4") {
        Session session(runner);
        return compareLoops(session,
                            *buildFor(session, defaultSample().text, {.assignments = {"steps=" + steps}}),
                            {.device = DeviceChoice::Gpu, .measureSeconds = 0});
    }

    static QString rowsIn(const CompareReport& report, Row::State state) {
        QStringList names;
        for (const Row& row : report.comparison.value_or(Comparison()).rows)
            if (row.state == state)
                names << qt(row.strategy);
        return names.join(' ');
    }

    /// Does what the first error says until none is left. Gives "ran", "cpu", or what went wrong.
    QString followAdvice(Session& session, std::set<int> installed, Overrides overrides) {
        std::set<std::string> heard;
        for (install(installed);;) {
            const auto build = buildFor(session, kParent, overrides);
            const Findings findings =
                build->ok() ? runLaunches(session, *build, {.device = DeviceChoice::Gpu}).findings
                            : build->findings;
            if (!hasErrors(findings))
                return "ran";
            const Finding& first = findings[0];
            const std::optional<Remedy>& remedy = first.remedy;
            if (contains(first.fix, "--device cpu") &&
                (first.id == "unsupported-gpu"_id || first.id == "missing-cudadevrt"_id))
                return "cpu";
            if (!remedy || !heard.insert(first.message + first.fix).second)
                return "a circle or a dead end: " + messagesOf(findings);
            applyToOptions(*remedy, overrides);
            if (remedy->kind == Remedy::Kind::FetchToolkit &&
                installed.insert(std::stoi(remedy->value)).second)
                install(installed);
        }
    }

private slots:
    void initTestCase() {
        for (const int major : cudaMajors()) {
            if (!installedToolkit(major).hasEssentials())
                QSKIP("This needs both CUDA 12 and CUDA 13.");
            for (const fs::path& root : toolkitRoots())
                if (std::ranges::any_of(installedToolkit(major).parts(), [&root](const ToolkitPart* part) {
                        return part->isEssential && part->path.string().starts_with(root.string() + "/");
                    }))
                    roots_[major] += ":" + root.string();
        }
    }

    void init() { install({12, 13}); }

    void adviceAlwaysComesToAnEnd_data() {
        QTest::addColumn<int>("sm");
        QTest::addColumn<int>("driver");
        for (const int sm : {35, 52, 60, 61, 70, 75, 86, 87, 90, 107, 110, 120, 130})
            for (const int driver : {12000, 12090, 13000})
                QTest::addRow("sm_%d, driver %d", sm, driver) << sm << driver;
    }

    void adviceAlwaysComesToAnEnd() {
        QFETCH(int, sm);
        QFETCH(int, driver);
        const bool canRun = sm != 35 && sm != 87 && sm != 130 && (sm != 110 || driver >= 13000);
        Session session(standInRunner(std::to_string(sm), driver));
        for (const std::set<int>& installed : {std::set<int>{}, {12}, {13}, {12, 13}}) {
            for (const int cuda : {0, 12, 13}) {
                for (const char* arch :
                     {"", "sm_35", "sm_60", "compute_60", "sm_75", "compute_75", "sm_110"}) {
                    const QString end = followAdvice(session, installed, {.arch = arch, .cuda = cuda});
                    QVERIFY2(end == (canRun ? "ran" : "cpu"),
                             fmt::format("{} installed, --cuda {}, --arch {}: {}", installed.size(), cuda,
                                         arch, end.toStdString())
                                 .c_str());
                }
            }
        }
    }

    void choosesTheToolkitByArchAndDriver() {
        const auto chosen = [](const TargetWish& wish) {
            return fmt::format("{} {}", chooseTarget(wish).arch.name(), chooseTarget(wish).cuda);
        };
        QCOMPARE(chosen({}), "sm_90 13");
        QCOMPARE(chosen({.arch = Arch{70}}), "sm_70 12");
        QCOMPARE(chosen({.gpu = GpuTarget{60, 13000}}), "sm_60 12");
        QCOMPARE(chosen({.gpu = GpuTarget{80, 12040}}), "sm_80 12");
        QCOMPARE(chosen({.cuda = 12, .gpu = GpuTarget{90, 13000}}), "sm_90 12");
        QCOMPARE(chosen({.cuda = 12, .gpu = GpuTarget{107, 13000}}), "sm_103 12");
    }

    void theSimulatorStandsInUntilTheGpusToolkitIsThere() {
        install({13});
        Session session(standInRunner("60", 12020));
        const RunReport report = runLaunches(session, *buildFor(session, kParent), {});
        QCOMPARE(report.device->kind, DeviceKind::Cpu);
        QCOMPARE(idsOf(report.findings), "no-toolkit");
        QVERIFY(report.ok() && contains(report.findings[0].fix, "fetch --cuda 12"));
    }

    void anOldDriverCostsOnlyWhatNeedsANewOne() {
        const CompareReport report = compareOn(standInRunner("90", 12020));
        QCOMPARE(rowsIn(report, Row::State::NotApplicable),
                 "graph-programmatic graph-programmatic-early graph-while");
        QVERIFY(rowsIn(report, Row::State::Matches)
                    .startsWith("host-sync host-queued graph graph-replayed cooperative device-loop"));
        KL_VERIFY_CONTAINS(rowsIn(compareOn(standInRunner("52", 12040)), Row::State::NotApplicable),
                           "cooperative");
        const CompareReport lacking =
            compareOn(standInRunner("60", 12040, {"STAND_IN_LACKS=cuLaunchCooperativeKernel"}));
        QVERIFY(rowsIn(lacking, Row::State::Failed).startsWith("cooperative"));
        KL_VERIFY_CONTAINS(rowsIn(lacking, Row::State::Matches), "graph-while");
    }

    void underMpsTheHostsLoopsAreStillTimed() {
        for (const std::string error : {"811", "801"}) {
            const auto runner = standInRunner("80", 13000, {"STAND_IN_MPS=" + error});
            Session session(runner);
            const RunReport run = runLaunches(session, *buildFor(session, kParent), {});
            QCOMPARE(idsOf(run.findings), "cdp-not-supported");
            KL_VERIFY_CONTAINS(messagesOf(run.findings), "MPS");
            const CompareReport report = compareOn(runner);
            QVERIFY2(report.ok(), messagesOf(report.findings));
            QCOMPARE(idsOf(report.findings), "cdp-not-supported");
            QCOMPARE(rowsIn(report, Row::State::Matches),
                     "host-sync host-queued graph graph-replayed graph-while cooperative");
            QVERIFY(!report.comparison->rows[0].samplesUs.empty());
        }
    }

    void underAWatchdogNoLoopIsOneLongKernel() {
        Session session(standInRunner("86", 13000, {"STAND_IN_WATCHDOG=300"}));
        const auto build = buildFor(session, defaultSample().text, {.assignments = {"steps=2"}});
        std::stop_source stop;
        std::vector<Row> rows;
        const auto takeFirst = [&](const Comparison& soFar) {
            rows = soFar.rows;
            stop.request_stop();
        };
        compareLoops(session, *build, {.onPartial = takeFirst}, {.stop = stop.get_token()});
        for (const char* name : {"cooperative", "device-loop", "device-tail-chain", "device-chunked"})
            QVERIFY(std::ranges::any_of(rows, [name](const Row& row) {
                return row.strategy == name && contains(row.reason, "display");
            }));
    }

    void underAWatchdogNoLongerTimeOutIsAdvised() {
        for (const char* failure : {"STAND_IN_FAILS=cuLaunchKernel=702", "STAND_IN_WATCHDOG=5000"}) {
            Session session(standInRunner("86", 13000, {"STAND_IN_WATCHDOG=0", failure}));
            const RunReport report = runLaunches(session, *buildFor(session, kParent), {.timeoutSeconds = 1});
            QCOMPARE(idsOf(report.findings), "run-timeout");
            QVERIFY(contains(report.findings[0].fix, "display") &&
                    !contains(report.findings[0].fix, "timeout"));
        }
    }

    void runsOnTheGpuThatIsChosen() {
        Session session(standInRunner("35,60,90", 13000));
        QCOMPARE(session.chooseDevice(DeviceChoice::Auto)->sm, 60);
        for (const int index : {2, 1}) {
            session.useGpu(index);
            const RunReport report = runLaunches(session, *buildFor(session, kParent), {.gpu = index});
            KL_VERIFY_CLEAN(report.findings);
            QCOMPARE(report.device->index, index);
        }
        session.useGpu(3);
        QCOMPARE(idsOf(session.chooseDevice(DeviceChoice::Auto).error()), "no-device");
    }

    void oldArchsBuildAndRunOnTheSimulator() {
        DeviceFixture device;
        device.options.device = DeviceChoice::Cpu;
        for (const char* arch : {"sm_50", "sm_52", "sm_60", "sm_61", "sm_70"}) {
            const auto build = buildText(kParent, {arch});
            KL_VERIFY_CLEAN(build->findings);
            QCOMPARE(occupancyOf(*build->program, *build->program->findSymbol("_Z1kPi"), 0)->at(3).share,
                     1.0);
            QCOMPARE(device.values(device.run(kParent, {arch}), "out"), "7");
        }
    }

    void belowVoltaAStepThatLeavesABarrierIsNotInlined() {
        DeviceFixture device;
        device.options.device = DeviceChoice::Cpu;
        const auto reasonFor = [&device](const std::string& leaving) {
            const std::string text =
                withBlock("__global__ void step(int* a, int n) {\n" + leaving +
                              " for (int s = n; s > 0; s /= 2) { __syncthreads(); a[threadIdx.x] += s; } }",
                          "[buffers]\na = { type = \"int\", count = 64 }\n[loop]\nkernel = \"step\"\ngrid = "
                          "1\nblock = 64\nargs = [\"a\", 40]\nsteps = 3");
            const std::vector<Row> rows = device.compare(text, {"sm_60"}).comparison.value().rows;
            return qt(std::ranges::find(rows, "cooperative", &Row::strategy)->reason);
        };
        QCOMPARE(reasonFor(""), "");
        QCOMPARE(reasonFor("if (blockIdx.x > n) return;"), "");
        KL_VERIFY_CONTAINS(reasonFor("if (threadIdx.x > n) return;"), "Below sm_70");
    }

    void tellsArchSpecificCubinsOfCuda12() {
        QVERIFY(
            readCubin(buildText(kParent, {.arch = "sm_90a", .cuda = 12})->program->cubin)->isArchSpecific);
        QVERIFY(
            !readCubin(buildText(kParent, {.arch = "sm_90", .cuda = 12})->program->cubin)->isArchSpecific);
    }

    void aKernelMayWaitUnderTheOldRuntime() {
        DeviceFixture device;
        device.options.device = DeviceChoice::Cpu;
        const std::string text =
            launchingK("__global__ void child(int* out) { *out = 7; }\n__global__ void k(int* out) { "
                       "child<<<1, 1>>>(out); cudaDeviceSynchronize(); *out *= 2; }");
        const RunReport report =
            device.run(text, {.arch = "sm_70", .defines = {"CUDA_FORCE_CDP1_IF_SUPPORTED"}});
        KL_VERIFY_CLEAN(report.findings);
        QCOMPARE(device.values(report, "out"), "14");
    }
};

KL_TEST(OtherGpusTest)

}  // namespace kernellab

#include "other_gpus_test.moc"
