#include <csignal>

#include "core/base/os/system.h"
#include "core/base/text/strings.h"
#include "core/runner/client/runner_client.h"
#include "core/runner/cuda/driver.h"
#include "core/runner/cuda/driver_errors.h"
#include "core/runner/protocol/wire.h"
#include "tests/support/harness.h"

namespace kernellab {

class RunnerTest : public QObject {
    Q_OBJECT

    static Findings askToDescribe(const std::vector<std::string>& command, double timeoutSeconds = 20) {
        return RunnerClient(command).ask<protocol::Machine>(protocol::Describe{}, timeoutSeconds, {}).error();
    }

private slots:
    void framesSurviveBeingSplit() {
        const std::string whole = protocol::frame(protocol::Read{3, "host-sync", {5, 7}});
        std::string received = whole.substr(0, whole.size() - 1);
        QVERIFY(!protocol::takeFrame(received));
        received += whole.back() + whole;
        const std::string payload = protocol::takeFrame(received).value();
        QCOMPARE(received, whole);
        QCOMPARE(std::get<protocol::Read>(protocol::parseRequest(payload).value()).snapshot, "host-sync");
        for (std::size_t length = 0; length < payload.size(); ++length)
            QVERIFY(!protocol::parseRequest(payload.substr(0, length)));
    }

    void startsAnotherRunnerAfterOneIsKilled() {
        RunnerClient runner(localRunnerCommand());
        QVERIFY(runner.ask<protocol::Machine>(protocol::Describe{}, 60, {}));
        ::kill(runner.processId(), SIGKILL);
        QTRY_COMPARE(runner.processId(), 0);
        QVERIFY(runner.ask<protocol::Machine>(protocol::Describe{}, 60, {}));
    }

    void saysWhyARunnerIsOfNoUse() {
        QCOMPARE(idsOf(askToDescribe({"/no/such/runner"})), "no-runner");
        KL_VERIFY_CONTAINS(
            messagesOf(askToDescribe({"sh", "-c", "echo kernellab-runner protocol 9999; cat"})),
            "protocol 9999");
        KL_VERIFY_CONTAINS(messagesOf(askToDescribe({"sh", "-c", "echo broken >&2; exit 7"})),
                           "status 7. broken");
        const std::string silent =
            "echo kernellab-runner protocol " + std::to_string(protocol::kVersion) + "; exec sleep 60";
        QCOMPARE(idsOf(askToDescribe({"sh", "-c", silent}, 0.05)), "runner-failed");
    }

    void findsTheLineOfAFailedAssert() {
        const Finding finding = driverFinding(
            710, "", "a:b.cu:18: void f(int *): block: [0,0,0], thread: [3,0,0] Assertion `x` failed.\n");
        QCOMPARE(describe(finding.where), "a:b.cu:18");
        QCOMPARE(finding.message, "void f(int *): block: [0,0,0], thread: [3,0,0] Assertion `x` failed.");
    }

    void takesFromRealOldDriversOnlyWhatTheyHave() {
        const std::map<int, std::string> lacked{
            {12000, "GraphAddNode GraphConditionalHandleCreate StreamBeginCaptureToGraph"},
            {12020, "GraphAddNode GraphConditionalHandleCreate StreamBeginCaptureToGraph"},
            {12040, ""}};
        const std::vector<fs::path> libraries = entriesOf(environmentVariable("KERNELLAB_OLD_DRIVERS"));
        if (libraries.empty())
            QSKIP("It needs KERNELLAB_OLD_DRIVERS=$(scripts/old-drivers).");
        for (const fs::path& library : libraries) {
            const Driver driver = bindDriver(library).value();
            QCOMPARE(join({driver.lacked.begin(), driver.lacked.end()}, " "), lacked.at(driver.version));
            QVERIFY(
                driver.describe(CUDA_ERROR_CDP_NOT_SUPPORTED).starts_with("CUDA_ERROR_CDP_NOT_SUPPORTED"));
        }
    }
};

KL_TEST(RunnerTest)

}  // namespace kernellab

#include "runner_test.moc"
