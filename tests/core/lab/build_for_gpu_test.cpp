#include "core/base/text/strings.h"
#include "core/compiler/program/builder.h"
#include "core/compiler/toolkit/jit_link.h"
#include "tests/support/builds.h"

#include <QDir>
#include <fmt/core.h>
#include <libelf.h>

#include <future>

namespace kernellab {

/// The build that expects a run on a GPU takes another way, and must end where the ordinary one does.
class BuildForGpuTest : public QObject {
    Q_OBJECT

    static QString outline(const Build& build) {
        std::string text = fmt::format("{} {}\n", static_cast<int>(build.program->compile.state),
                                       static_cast<int>(build.program->link.state));
        for (const Finding& finding : build.findings)
            text += fmt::format("{}: {}\n", finding.where.line, finding.message);
        for (const Symbol& symbol : build.program->symbols)
            if (symbol.afterLink != SymbolState::Absent || !build.program->isLinked())
                text +=
                    fmt::format("{} {} {} {} {}\n", symbol.name, symbol.size.value_or(0),
                                static_cast<int>(symbol.afterLink), symbol.resources.registers.value_or(0),
                                symbol.resources.spillBytes.value_or(0));
        return qt(text);
    }

    /// The rest names the ptxas that made it, and NVRTC's may be another patch release than nvJitLink's.
    static std::string instructionsOf(Bytes cubin) {
        elf_version(EV_CURRENT);
        Elf* elf = elf_memory(reinterpret_cast<char*>(cubin.data()), cubin.size());
        std::string instructions;
        for (Elf_Scn* section = elf_nextscn(elf, nullptr); section != nullptr;
             section = elf_nextscn(elf, section))
            if (const Elf64_Shdr* header = elf64_getshdr(section); (header->sh_flags & SHF_EXECINSTR) != 0)
                instructions += asText(cubin).substr(header->sh_offset, header->sh_size);
        elf_end(elf);
        return instructions;
    }

private slots:
    void givesTheSameProgram_data() {
        QTest::addColumn<QString>("text");
        for (const char* folder : {"samples", "tests/cases/experiments"})
            for (const QFileInfo& file : QDir(folder).entryInfoList({"*.cu"}))
                QTest::newRow(file.filePath().toUtf8())
                    << qt(readSourceFile(file.filePath().toStdString())->text);
        const auto add = [](const char* name, const std::string& code) {
            QTest::newRow(name) << qt(withBlock(code + "\n__global__ void k() { c<<<1, 1>>>(0); }",
                                                "launch = [{ kernel = 'k', grid = 1, block = 1 }]"));
        };
        add("no compile", "__global__ void c(int*) { oops }");
        add("no link", "__device__ void f(); __global__ void c(int*) { f(); }");
        add("ptxas refuses", "__global__ void c(int*) { asm(\"oops;\"); }");
        add("ptxas warns", "__global__ void __launch_bounds__(1024, 64) c(int* p) { *p = 1; }");
    }

    void givesTheSameProgram() {
        QFETCH(QString, text);
        const std::vector<SourceFile> sources{{"test.cu", text.toStdString()}};
        const auto early = buildExperiment({.sources = sources, .expectsRunOnGpu = true});
        const auto ordinary = buildExperiment({sources});
        QCOMPARE(outline(*early), outline(*ordinary));
        if (!ordinary->ok())
            return;
        QCOMPARE(early->program->units[0]->output.ptx, ordinary->program->units[0]->output.ptx);
        const std::string instructions = instructionsOf(ordinary->program->cubin);
        QVERIFY(!instructions.empty() && instructionsOf(early->program->cubin) == instructions);
        QVERIFY(early->counting()->program->cubin == ordinary->counting()->program->cubin);
        QCOMPARE(early->counting()->program->symbols.size(), ordinary->program->symbols.size());
    }

    void aLinkIsNotBlamedForItsNeighbour() {
        const auto unit = compileUnit({"a.cu", "__global__ void k() {}"}, {}).value();
        const auto linkOften = [&unit](std::size_t copies) {
            const std::vector<LinkInput> inputs(copies, {"a.cu", unit->output.cubin});
            int linked = 0;
            for (int i = 0; i < 50; ++i)
                linked += runJitLink(0, inputs, {}, true)->succeeded ? 1 : 0;
            return linked;
        };
        auto duplicate = std::async(std::launch::async, linkOften, 2);
        QCOMPARE(linkOften(1), 50);
        QCOMPARE(duplicate.get(), 0);
    }

    void anEditedFileKeepsItsLines() {
        for (int edit = 1; edit <= 4; ++edit) {
            const auto build = buildText(fmt::format("#define N {}\n__global__ void k(int* p) {{\n"
                                                     "  int unused; *p = 7000 + N * 10 + __LINE__; }}",
                                                     edit));
            QCOMPARE(idsOf(build->findings), "compiler");
            QCOMPARE(build->findings[0].where.line, 3);
            QVERIFY(contains(build->program->units[0]->output.ptx, fmt::format("70{}3", edit)));
        }
    }
};

KL_TEST(BuildForGpuTest)

}  // namespace kernellab

#include "build_for_gpu_test.moc"
