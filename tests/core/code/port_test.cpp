#include "core/code/port/tail_port.h"
#include "tests/support/harness.h"

#include <random>

namespace kernellab {

class PortTest : public QObject {
    Q_OBJECT

    static Result<std::string> port(const std::string& body, const std::string& before = {}) {
        return portToTailLaunches({"test.cu", before + "__global__ void k(int* out) {\n" + body + "\n}\n"},
                                  {});
    }

private slots:
    void refusesWhatIsNotSafe_data() {
        QTest::addColumn<QString>("before");
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("reason");
        const auto row = [](const char* reason, QString body, const char* before = "") {
            QTest::newRow(qPrintable(body))
                << before << body.replace("WAIT", "cudaDeviceSynchronize()") << reason;
        };
        row("meet at __syncthreads", "if (threadIdx.x == 0) WAIT; __syncthreads(); out[threadIdx.x] += 1;");
        row("shared variable s", "__shared__ int s[4]; WAIT; *out = s[0];");
        row("a is used", "int a[2] = {1, 2}; WAIT; *out = a[0];");
        row("p is used", "int x = 1; int* p = &x; WAIT; *out = *p;");
        row("q is used", "__shared__ int s[4]; int* p = s + 1; int* q; q = p; WAIT; *out = *q;");
        row("ends with its grid", "cudaStream_t s; WAIT; c<<<1, 1, 0, s>>>();");
        row("plain type", "auto x = 1; WAIT; *out = x;");
        row("continue", "for (;;) { WAIT; if (*out) continue; }");
        row("larger expression", "*out += WAIT + out[1];");
        row("reads threadIdx", "WAIT; *out = me();", "__device__ int me() { return threadIdx.x; } ");
        row("device function rest", "rest(); *out = 1;",
            "__device__ void rest() { cudaDeviceSynchronize(); } ");
        row("macro REST", "REST; *out = 1;", "#define REST cudaDeviceSynchronize()\n");
    }
    void refusesWhatIsNotSafe() {
        QFETCH(QString, before);
        QFETCH(QString, body);
        QFETCH(QString, reason);
        const Result<std::string> ported = port(body.toStdString(), before.toStdString());
        QVERIFY2(!ported, ported.value_or("").c_str());
        QVERIFY2(qt(ported.error()[0].message).contains(reason), messagesOf(ported.error()));
        QCOMPARE(ported.error()[0].where.line, 2 + before.count('\n'));
    }

    void deletesAWaitOnlyIfNothingFollows() {
        QVERIFY(!qt(port("if (*out) { CHECK(cudaDeviceSynchronize()); return; } out[1] = 1;").value())
                     .contains("TailLaunch"));
        QVERIFY(qt(port("if (*out) cudaDeviceSynchronize(); out[1] = 1;").value()).contains("TailLaunch"));
    }

    void anyTokensGiveAPortOrAReason() {
        const std::vector<std::string> words{"{",
                                             "}",
                                             "(",
                                             ")",
                                             ";",
                                             ";",
                                             "if (a)",
                                             "else",
                                             "do",
                                             "while (a)",
                                             "for (;;)",
                                             "int a = 1;",
                                             "a",
                                             "<",
                                             ">",
                                             "=",
                                             "&",
                                             "[",
                                             "\n",
                                             "break;",
                                             "return;",
                                             "__shared__",
                                             "__device__",
                                             "main(",
                                             "cudaDeviceSynchronize();",
                                             "cudaDeviceSynchronize",
                                             "*out = a;"};
        std::mt19937 random(7);
        for (int round = 0; round < 5000; ++round) {
            std::string body;
            for (std::size_t count = random() % 14; count > 0; --count)
                body += words[random() % words.size()] + " ";
            const Result<std::string> ported = port(body);
            QVERIFY2(ported ? ported->find("void k(") != std::string::npos
                            : !ported.error()[0].message.empty(),
                     body.c_str());
        }
    }
};

KL_TEST(PortTest)

}  // namespace kernellab

#include "port_test.moc"
