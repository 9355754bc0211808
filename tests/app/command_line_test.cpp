#include "core/base/text/encoding.h"
#include "core/lab/session/samples.h"
#include "tests/app/command.h"
#include "tests/support/builds.h"
#include "tests/support/stand_in.h"

#include <QJsonValue>

namespace kernellab {

class CommandLineTest : public QObject {
    Q_OBJECT

    const QString sample_ = "samples/smooth_loop.cu";

private slots:
    void answersInJsonWithTheRightStatus_data() {
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("id");
        const auto row = [](const char* line, int status, const char* id) {
            QTest::newRow(line) << status << id;
        };
        row("build SAMPLE", 0, "");
        row("build -DX=1 -I tests SAMPLE --std 20 --set n=8 --arch SM_80", 0, "");
        row("build SAMPLE --arch compute_90", 0, "virtual-arch-no-cubin");
        row("build SAMPLE --arch compute_90 --werror", 1, "virtual-arch-no-cubin");
        row("build SAMPLE --arch compute_90 --emit sass", 1, "virtual-arch-no-cubin");
        row("build SAMPLE --no-rdc", 1, "rdc-off");
        row("build SAMPLE --no-devrt", 1, "missing-cudadevrt");
        row("build SAMPLE --instantiate nope<int>", 1, "kernel-not-in-module");
        row("build missing.cu", 2, "unreadable-input");
        row("build tests", 2, "unreadable-input");
        row("build /dev/zero", 2, "input-too-large");
        row("build", 2, "wrong-call");
        row("biuld SAMPLE", 2, "wrong-call");
        row("build SAMPLE --frobnicate", 2, "wrong-call");
        row("build SAMPLE --emit cubin", 2, "wrong-call");
        row("build SAMPLE -o SAMPLE", 2, "wrong-call");
        row("run SAMPLE --set m=1", 2, "wrong-call");
        row("run SAMPLE --timeout 0", 2, "wrong-call");
        row("debug resources/lessons/19_debugging/start.cu --at 4 --thread 1,0 --watch sums[rows-1]", 0, "");
        row("debug resources/lessons/19_debugging/start.cu --at 1", 0, "breakpoint");
        row("debug SAMPLE --at x", 2, "wrong-call");
        row("debug SAMPLE --at other.cu:3", 2, "wrong-call");
        row("debug SAMPLE --at 3 --block 1,2,3,4", 2, "wrong-call");
        row("debug SAMPLE --watch a[-1]", 2, "wrong-call");
        row("debug SAMPLE --device gpu", 2, "wrong-call");
        row("run SAMPLE --print c", 2, "wrong-call");
        row("run SAMPLE --device gpu", 3, "no-driver");
        row("compare SAMPLE --device gpu", 3, "no-driver");
        row("compare samples/hello_children.cu", 0, "");
        row("compare tests/cases/binaries/family.cu", 1, "no-experiment");
        row("run tests/cases/faulty/red_plane.cu", 1, "no-experiment");
        row("devices", 0, "no-driver");
    }
    void answersInJsonWithTheRightStatus() {
        const CommandResult result =
            runKernellab(QString(QTest::currentDataTag()).replace("SAMPLE", sample_).split(' ') << "--json",
                         {"CUDA_VISIBLE_DEVICES="});
        QTEST(result.firstId(), "id");
        QTEST(result.status, "status");
        QCOMPARE(result.json["ok"], QJsonValue(result.status == 0));
    }

    void listsSymbols() {
        const QJsonObject json = runKernellab({"build", sample_, "--json"}).json;
        QCOMPARE(json["compiler"], "nvrtc");
        QCOMPARE(json["symbols"].toArray().size(), 6);
        QCOMPARE(json["symbols"][0]["demangled"], "smooth(float const*, float*, int)");
        QCOMPARE(json["symbols"][0]["kind"], "kernel");
    }

    void emitsEachListing() {
        KL_VERIFY_CONTAINS(runKernellab({"build", sample_, "--emit", "ptx"}).out, ".entry _Z6smooth");
        KL_VERIFY_CONTAINS(runKernellab({"build", sample_, "--emit", "sass"}).out, "FFMA");
        KL_VERIFY_CONTAINS(runKernellab({"build", sample_, "--emit", "symbols", "--no-devrt"}).out,
                           "undefined");
        const Scratch scratch;
        QCOMPARE(
            runKernellab({"build", sample_, "--emit", "cubin", "-o", qt(scratch.path("k.cubin"))}).status, 0);
        QVERIFY(readCubin(asBytes(scratch.read("k.cubin")))->isLinked);
    }

    void readsAFileHoweverItWasSaved() {
        const Scratch scratch;
        const QJsonValue clean = runKernellab({"build", sample_, "--json"}).json["symbols"];
        const std::string windows = qt(defaultSample().text).replace("\n", "\r\n").toStdString();
        for (const Encoding& encoding :
             {Encoding{"UTF-8", true}, Encoding{"UTF-16LE", true}, Encoding{"UTF-16BE", false}}) {
            const QString file = qt(scratch.write("K.CU", encodeText(windows, encoding).value()));
            QCOMPARE(runKernellab({"build", file, "--set", "n=8", "--json"}).json["symbols"], clean);
        }
    }

    void saysWhatTheMachineLacks() {
        const CommandResult result = runKernellab({"build", sample_, "--json"}, {"KERNELLAB_CUDA=/nowhere"});
        QCOMPARE(result.firstId(), "no-toolkit");
        QCOMPARE(result.status, 3);
        QCOMPARE(runKernellab({sample_}).status, 3);
        KL_VERIFY_CONTAINS(runKernellab({"fetch"}, {"KERNELLAB_CUDA=/nowhere"}).errors, "KERNELLAB_CUDA");
    }

    void anEndlessWaitIsATimeOutForScripts() {
        const QString file = "tests/cases/races/await_sum.cu";
        const CommandResult result = runKernellab({"run", file, "--device", "cpu", "--json"});
        QCOMPARE(result.firstId(), "endless-wait");
        QCOMPARE(result.json["findings"].toArray().last().toObject().value("id").toString(), "run-timeout");
        QVERIFY(!runKernellab({"run", file, "--device", "cpu"}).errors.contains("run-timeout"));
        QCOMPARE(runKernellab({"run", file, "--device", "cpu", "--json", "--no-checks", "--timeout", "0.3"})
                     .firstId(),
                 "run-timeout");
    }

    void showsTheSampleWithoutADisplay() {
        KL_VERIFY_CONTAINS(runKernellab({}).out, "__cudaCDP2LaunchDeviceV2");
    }

    void debugsARunThatExecRecorded() {
        const Scratch scratch;
        const QString recorded = qt(scratch.write("recorded.cu", ""));
        const QString program = qt(scratch.write(
            "main.cu",
            "__global__ void twice(int* x) {\n int old = x[threadIdx.x];\n x[threadIdx.x] = 2 * old;\n}\n"
            "int main() { int* x; cudaMallocManaged(&x, 8); x[0] = 4; x[1] = 21; twice<<<1, 2>>>(x); "
            "cudaDeviceSynchronize(); }"));
        QCOMPARE(runKernellab({"exec", program, "--device", "cpu", "--record", recorded}).status, 0);
        const QJsonObject answer =
            runKernellab({"debug", recorded, "--at", "3", "--thread", "1", "--watch", "x[1]", "--json"}).json;
        QCOMPARE(answer["stops"][0]["locals"]["old"], 21);
        QCOMPARE(answer["writes"][0]["new"], 42);
    }

    void hasHelpAndAVersion() {
        KL_VERIFY_CONTAINS(runKernellab({"--help"}).out, "compare");
        KL_VERIFY_CONTAINS(runKernellab({"run", "--help"}).out, "--timeout");
        QVERIFY(runKernellab({"--version"}).out.startsWith("kernellab 0."));
    }

    void buildsForTheGpuThatIsNamed() {
        QStringList machine;
        for (const std::string& setting : standInEnvironment("80,86", 13000))
            machine << qt(setting);
        const QString sample = "samples/hello_children.cu";
        QCOMPARE(runKernellab({"build", sample, "--json", "--gpu", "1"}, machine).json["arch"], "sm_86");
        QCOMPARE(
            runKernellab({"run", sample, "--json", "--gpu", "1"}, machine).json["device"].toObject()["index"],
            1);
        QCOMPARE(runKernellab({"run", sample, "--json", "--gpu", "2"}, machine).status, 3);
        QCOMPARE(runKernellab({"build", sample, "--json", "--cuda", "11"}).status, 2);
        KL_VERIFY_CONTAINS(runKernellab({"devices"}, machine).out, "), --gpu 1");
    }
};

KL_TEST(CommandLineTest)

}  // namespace kernellab

#include "command_line_test.moc"
