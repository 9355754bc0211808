#include "core/base/os/process_tree.h"
#include "core/base/text/embedded.h"
#include "core/base/text/strings.h"
#include "core/compiler/toolkit/toolkit.h"
#include "tests/app/command.h"
#include "tests/support/harness.h"

#include <QProcess>

namespace kernellab {

class NothingLostTest : public QObject {
    Q_OBJECT

    const std::string program_ =
        withBlock("#include \"b.cuh\"\n__global__ void k(int*) {}",
                  "sources = ['other.cu']\nbuffers.a = { type = 'int2', init = [1, 2] }\n"
                  "launch = [{ kernel = 'k', grid = 1, block = 1, args = ['a'] }]");

    /// In the script, $0 is the lab.
    static void startShell(QProcess& shell, const Scratch& scratch, const QString& script) {
        shell.setWorkingDirectory(qt(scratch.path("")));
        shell.start("sh", {"-c", script, QCoreApplication::applicationDirPath() + "/kernellab"});
    }

    static int statusOf(const Scratch& scratch, const QString& script) {
        QProcess shell;
        startShell(shell, scratch, script);
        shell.waitForFinished(200'000);
        return shell.exitCode();
    }

    void writeProgram(const Scratch& scratch) const {
        scratch.write("k.cu", program_);
        scratch.write("b.cuh", "// Mine.\n");
        scratch.write("other.cu", "// Mine.\n");
    }

private slots:
    void refusesAnOutputThatWouldDestroy_data() {
        QTest::addColumn<int>("status");
        for (const char* call :
             {"export k.cu --to cmake -o ''", "export k.cu --to cmake -o new/..",
              "export k.cu --to cmake -o -", "build k.cu -o b.cuh", "build k.cu -o ./other.cu",
              "report k.cu -o b.cuh -D k=1", "run k.cu --write a=b.cuh", "trace k.cu --write a=x --chrome x",
              "run k.cu --write a=- --json", "build k.cu >/dev/full", "build k.cu --json >/dev/full",
              "build k.cu --emit ptx >&-", "--help >/dev/full"})
            QTest::newRow(call) << 2;
    }
    void refusesAnOutputThatWouldDestroy() {
        const Scratch scratch;
        writeProgram(scratch);
        QTEST(statusOf(scratch, QString("\"$0\" ") + QTest::currentDataTag()), "status");
        QCOMPARE(entriesOf(scratch.path("")).size(), 3U);
        QCOMPARE(scratch.read("b.cuh") + scratch.read("other.cu"), "// Mine.\n// Mine.\n");
    }

    void writesToStreamsWhereTheyStand() {
        const Scratch scratch;
        writeProgram(scratch);
        scratch.write("log", "earlier\n");
        QCOMPARE(
            statusOf(
                scratch,
                "\"$0\" run k.cu --write a=/dev/stdout >>log && \"$0\" build k.cu --emit ptx -o - >>log && "
                "\"$0\" run k.cu --write a=a.csv"),
            0);
        QVERIFY(scratch.read("log").starts_with(std::string_view("earlier\n\1\0\0\0\2\0\0\0//", 18)));
        QCOMPARE(scratch.read("a.csv"), "x,y\n1,2\n");
        QVERIFY(!isFile(scratch.path("-")));
    }

    void aReportHoldsOnlySource() {
        const Scratch scratch;
        writeProgram(scratch);
        scratch.write("private.txt", "hunter2 is the password\n");
        fs::create_symlink("private.txt", scratch.path("link.cu"));
        for (const std::string& text :
             {replaceAll(program_, "other.cu", "private.txt"), replaceAll(program_, "other.cu", "link.cu"),
              "__global__ void f() {\n#include \"private.txt\"\n}" + std::string()}) {
            scratch.write("k.cu", text);
            statusOf(scratch, "rm -f r.html; \"$0\" report k.cu -o r.html");
            QVERIFY(contains(scratch.read("r.html"), "__global__"));
            QVERIFY(!contains(scratch.read("r.html"), "hunter2"));
        }
    }

    void aResultFileCannotDriveTheTerminal() {
        const Scratch scratch;
        scratch.write("r.json", replaceAll(replaceAll(embeddedText("resources/recorded/smooth_loop.json"),
                                                      "H100", "\\u001b[2J\\u009b"),
                                           "\"graph\"", "\"gr\\u0007aph\""));
        QCOMPARE(statusOf(scratch, "\"$0\" compare r.json --chart c.svg --csv c.csv >out"), 0);
        for (const char* name : {"out", "c.svg", "c.csv"}) {
            QVERIFY(contains(scratch.read(name), "gr?aph"));
            QVERIFY(scratch.read(name).find_first_of("\x1B\x07\x9B") == std::string::npos);
        }
    }

    void aSignalLeavesNothingBehind() {
        const Scratch scratch;
        writeProgram(scratch);
        QProcess lab;
        startShell(lab, scratch, "exec \"$0\" run k.cu --remote \"sh -c 'sleep 100; true'\"");
        std::vector<int> started;
        const auto sleeps = [](int process) {
            return readFile("/proc/" + std::to_string(process) + "/comm", 99) == "sleep\n";
        };
        QTRY_VERIFY_WITH_TIMEOUT(
            std::ranges::any_of(started = descendantsOf(static_cast<int>(lab.processId())), sleeps), 60'000);
        lab.terminate();
        QVERIFY(lab.waitForFinished());
        QCOMPARE(lab.exitStatus(), QProcess::CrashExit);
        for (const int process : started)
            QVERIFY(readFile("/proc/" + std::to_string(process) + "/cmdline", 999).value_or("").empty());
    }

    void aSignalLeavesNoFileOfNvcc() {
        if (installedToolkit().nvcc.path.empty())
            QSKIP("There is no nvcc.");
        const Scratch scratch;
        scratch.write("k.cu", "#include <thrust/device_vector.h>\n"
                              "template <class T> __global__ void k(T*) {}\nfloat* make();\n"
                              "int main() { [](auto p) { k<<<1, 1>>>(p); }(make()); }");
        QProcess lab;
        startShell(lab, scratch, "mkdir tmp; TMPDIR=$PWD/tmp exec \"$0\" build k.cu");
        const auto compiles = [](int process) {
            return readFile("/proc/" + std::to_string(process) + "/comm", 99) == "cicc\n";
        };
        QTRY_VERIFY_WITH_TIMEOUT(
            std::ranges::any_of(descendantsOf(static_cast<int>(lab.processId())), compiles), 60'000);
        lab.terminate();
        QVERIFY(lab.waitForFinished());
        QVERIFY(fs::is_empty(scratch.path("tmp")));
    }

    void aBuildEndsAtItsTimeOut() {
        const Scratch scratch;
        const CommandResult result =
            runKernellab({"build", qt(scratch.write("k.cu", "__device__ float a[1 << 26] = {1};")),
                          "--build-timeout", "0.3", "--json"});
        QCOMPARE(result.firstId(), "build-timeout");
        QCOMPARE(result.status, 1);
    }
};

KL_TEST(NothingLostTest)

}  // namespace kernellab

#include "nothing_lost_test.moc"
