#include "core/base/text/strings.h"
#include "core/experiment/compare/strategy_table.h"
#include "core/lab/export/project.h"
#include "tests/support/builds.h"

#include <QDir>

namespace kernellab {

/// What an export holds. tests/app/export_test builds and runs some.
class ExportFilesTest : public QObject {
    Q_OBJECT

    static std::string textOf(const std::string& path) {
        return readFile(path, 1 << 24).value_or("no such file");
    }

    static int linesOfCode(const std::string& text) {
        return static_cast<int>(std::ranges::count_if(split(text, '\n'), [](std::string_view line) {
            return trim(line).size() > 1 && !trim(line).starts_with("//") && !line.starts_with('#');
        }));
    }

private slots:
    void holdsTheUsersFilesByteForByteAndALoopInTheirNames() {
        const Scratch scratch;
        const std::string text =
            "\xEF\xBB\xBF" + replaceAll(textOf("tests/cases/solvers/fdtd_cavity.cu"), "\n", "\r\n");
        const auto build = buildFiles({scratch.write("it's here/cavity.cu", text)});
        QVERIFY(exportProject(*build, "host-queued", ExportTarget::CMake, scratch.path("out")));
        QVERIFY(textOf(scratch.path("out/src/cavity.cu")) == text);
        const std::string loop = textOf(scratch.path("out/loop.cu"));
        KL_VERIFY_CONTAINS(qt(loop),
                           "update_e<<<grid, block, 0, stream>>>(ez, hx, hy, w, h, sin(0.3 * step));");
        KL_VERIFY_CONTAINS(qt(loop), "const dim3 grid((w + 31) / 32, (h + 7) / 8);");
        QVERIFY2(linesOfCode(loop) <= 10, loop.c_str());
    }

    void usesPtxOnlyWhereBodiesChange() {
        const auto build = buildFiles({"tests/cases/solvers/leapfrog_string.cu"});
        QStringList withPtx;
        for (const StrategyKind& kind : strategyKinds()) {
            const Scratch scratch;
            QVERIFY(exportProject(*build, std::string(kind.name), ExportTarget::CMake, scratch.path("out")));
            if (fs::exists(scratch.path("out/generated/kernels.ptx")))
                withPtx << qt(kind.name);
            QCOMPARE(contains(textOf(scratch.path("out/README.md")), "kernellab export src/"),
                     withPtx.endsWith(qt(kind.name)));
        }
        QCOMPARE(withPtx.join(' '), "graph-programmatic graph-programmatic-early cooperative");
    }

    void buildOptionsTravel_data() {
        QTest::addColumn<int>("target");
        QTest::addColumn<QString>("file");
        QTest::newRow("cmake") << static_cast<int>(ExportTarget::CMake) << "CMakeLists.txt";
        QTest::newRow("driver") << static_cast<int>(ExportTarget::Driver) << "Makefile";
        QTest::newRow("torch") << static_cast<int>(ExportTarget::PyTorch) << "setup.py";
    }
    void buildOptionsTravel() {
        QFETCH(int, target);
        QFETCH(QString, file);
        const Scratch scratch;
        const auto build = buildFiles(
            {"tests/cases/export/awkward/main.cu"},
            {.defines = {"NASTY=$(touch x);"}, .debugInfo = true, .fastMath = true, .maxRegisters = 40});
        QVERIFY(exportProject(*build, "graph", static_cast<ExportTarget>(target), scratch.path("out")));
        const QString text = qt(textOf(scratch.path("out/" + file.toStdString())));
        for (const char* option : {"--use_fast_math", "-G", "--maxrregcount=40", "-DBONUS=5", "src/include"})
            KL_VERIFY_CONTAINS(text, option);
        QVERIFY(!text.contains("touch"));
    }

    void passesOnNoFileThatIsOnlyNamed() {
        const Scratch scratch;
        scratch.write("private.txt", "secret");
        const auto build = buildFiles({scratch.write(
            "k.cu", withBlock("#if 0\n#include \"private.txt\"\n#endif\n__global__ void k() {}",
                              R"(launch = [{ kernel = "k", grid = 1, block = 1 }])"))});
        QVERIFY(exportProject(*build, {}, ExportTarget::PyTorch, scratch.path("out")));
        QCOMPARE(QDir(qt(scratch.path("out/src"))).entryList(QDir::Files).join(' '), "k.cu");
    }

    void namesTheNearestStrategy_data() {
        QTest::addColumn<QString>("solver");
        QTest::addColumn<QString>("strategy");
        QTest::addColumn<int>("target");
        QTest::addColumn<QString>("nearest");
        const auto row = [](const char* solver, const char* strategy, ExportTarget target,
                            const char* nearest) {
            QTest::addRow("%s %s", solver, strategy)
                << solver << strategy << static_cast<int>(target) << nearest;
        };
        row("fdtd_cavity", "graph-while", ExportTarget::CuPy, "graph");
        row("conjugate_gradient", "graph-while", ExportTarget::CuPy, "cooperative");
        row("fdtd_cavity", "cooperative", ExportTarget::PyCuda, "host-queued");
        row("frontier_bfs", "device-loop", ExportTarget::CMake, "device-tail-chain");
    }
    void namesTheNearestStrategy() {
        QFETCH(QString, solver);
        QFETCH(QString, strategy);
        QFETCH(int, target);
        QFETCH(QString, nearest);
        const Scratch scratch;
        const auto build = buildFiles({"tests/cases/solvers/" + solver.toStdString() + ".cu"});
        const Status refused = exportProject(*build, strategy.toStdString(),
                                             static_cast<ExportTarget>(target), scratch.path("out"));
        QVERIFY2(!refused && qt(refused.error()[0].fix).endsWith(" " + nearest + "."),
                 refused ? "" : refused.error()[0].fix.c_str());
        QVERIFY(exportProject(*build, nearest.toStdString(), static_cast<ExportTarget>(target),
                              scratch.path("out")));
    }
};

KL_TEST(ExportFilesTest)

}  // namespace kernellab

#include "export_files_test.moc"
