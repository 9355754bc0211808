#include "core/base/os/process_tree.h"
#include "core/lab/session/debugger.h"
#include "tests/support/device_fixture.h"

namespace kernellab {

/// The debugger's runner has also run on the device under test, and does again afterwards.
class CheckpointsDeviceTest : public QObject {
    Q_OBJECT

    using Kind = DebugMove::Kind;

    const std::string text_ = launchingK("__global__ void k(int* out) {\n"
                                         "  for (int round = 0; round < 8; ++round) {\n"
                                         "    printf(\"%d,\", round);\n"
                                         "    for (int i = 0; i < 250000; ++i)\n"
                                         "      ++out[0];\n"
                                         "  }\n}");
    const QString whole_ = "0,1,2,3,4,5,6,7, 2000000";
    DeviceFixture device_;
    Debugger debugger_;
    std::shared_ptr<const Build> build_;

    QString stateOf(const RunReport& report) {
        return qt(report.printed) + " " + device_.values(report, "out");
    }

    /// With a condition, there is a breakpoint at the printf.
    QString stateAfter(Kind kind, const std::string& condition = {}) {
        DebugMove move{.kind = kind};
        if (!condition.empty())
            move.breakpoints = {{.where = {"test.cu", 3}, .condition = condition}};
        return stateOf(debugger_.move(device_.session, *build_, {.timeoutSeconds = 60}, move));
    }

private slots:
    void initTestCase() {
        if (!device_.hasDevice())
            QSKIP("This machine does not have the device.");
        build_ = buildText(text_);
    }

    void goesBackLateInALongRunWithItsOutputAndMemory() {
        QCOMPARE(stateOf(device_.run(text_)), whole_);
        const int runner = device_.session.runnerProcessId();
        QCOMPARE(stateAfter(Kind::Continue), whole_);
        QVERIFY(!descendantsOf(runner).empty());
        QCOMPARE(stateAfter(Kind::ContinueBack, "round > 0"), "0,1,2,3,4,5,6, 1750000");
        QCOMPARE(stateAfter(Kind::ContinueBack, "round == 2"), "0,1, 500000");
        QCOMPARE(stateAfter(Kind::Continue, "round > 0"), "0,1,2, 750000");
        QCOMPARE(stateAfter(Kind::ContinueBack), " 0");
        QCOMPARE(stateAfter(Kind::Continue, "round == 7"), "0,1,2,3,4,5,6, 1750000");
        QCOMPARE(stateOf(device_.run(text_)), whole_);
        QCOMPARE(device_.session.runnerProcessId(), runner);
        QVERIFY(descendantsOf(runner).empty());
    }

    void survivesTheLossOfACheckpoint() {
        debugger_ = {};
        QCOMPARE(stateAfter(Kind::Continue, "round == 7"), "0,1,2,3,4,5,6, 1750000");
        const std::vector<int> copies = descendantsOf(device_.session.runnerProcessId());
        endProcesses({copies.at(0)}, 1);
        QTRY_COMPARE(device_.session.runnerProcessId(), 0);
        for (const int copy : copies)
            QTRY_VERIFY(QFile::symLinkTarget(QString("/proc/%1/exe").arg(copy)).isEmpty());
        QCOMPARE(stateAfter(Kind::ContinueBack, "round == 5"), "0,1,2,3,4, 1250000");
    }
};

KL_TEST(CheckpointsDeviceTest)

}  // namespace kernellab

#include "checkpoints_device_test.moc"
