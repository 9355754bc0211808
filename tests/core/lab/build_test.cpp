#include "core/analysis/listing/ptx_listing.h"
#include "core/analysis/listing/sass_listing.h"
#include "core/base/text/strings.h"
#include "core/compiler/program/builder.h"
#include "core/compiler/toolkit/toolkit.h"
#include "core/lab/session/samples.h"
#include "tests/support/builds.h"

namespace kernellab {

class BuildTest : public QObject {
    Q_OBJECT

    static std::string faulty(const std::string& name) { return "tests/cases/faulty/" + name + ".cu"; }

private slots:
    void everySampleBuildsClean() {
        for (const SourceFile& sample : samples())
            KL_VERIFY_CLEAN(buildExperiment({{sample}})->findings);
    }

    void findsClashesAlsoInPtx() {
        const auto idsFor = [](const std::string& other, const char* arch) {
            const std::string first = "__device__ int v[4]; __global__ void k() { v[0] = 1; }";
            return idsOf(
                buildProgram({{"a.cu", first}, {"b.cu", other}}, {.arch = *parseArch(arch)})->findings);
        };
        for (const char* arch : {"sm_90", "compute_90"}) {
            QCOMPARE(idsFor("__global__ void k() {}", arch), "duplicate-device-symbol");
            QCOMPARE(idsFor("__device__ int v[4];", arch), "duplicate-device-symbol");
            QCOMPARE(idsFor("extern __device__ int v[8]; __global__ void j() { v[7] = 1; }", arch),
                     "prototype-mismatch");
            QCOMPARE(idsFor("extern __device__ int v[]; __global__ void j() { v[1] = 1; }", arch), "");
            QCOMPARE(idsFor("static __device__ int v[8]; __global__ void j() { v[7] += 1; }", arch), "");
        }
    }

    void namesTheCause_data() {
        QTest::addColumn<QString>("files");
        QTest::addColumn<QString>("option");
        QTest::addColumn<QString>("id");
        QTest::addColumn<int>("line");
        QTest::newRow("no rdc") << "bucket_fill"
                                << "no-rdc"
                                << "rdc-off" << 13;
        QTest::newRow("no cudadevrt") << "bucket_fill"
                                      << "no-devrt"
                                      << "missing-cudadevrt" << 13;
        QTest::newRow("no such arch") << "bucket_fill"
                                      << "banana"
                                      << "unsupported-arch" << 0;
        QTest::newRow("device sync") << "tree_sum"
                                     << ""
                                     << "device-sync-removed" << 13;
        QTest::newRow("host function") << "tone_curve"
                                       << ""
                                       << "host-function-in-device-code" << 10;
        QTest::newRow("header") << "orbit_step"
                                << ""
                                << "missing-header" << 3;
        QTest::newRow("local pointer") << "weighted_blur"
                                       << ""
                                       << "local-pointer-to-child" << 10;
        QTest::newRow("undefined") << "hash_keys"
                                   << ""
                                   << "undefined-device-symbol" << 11;
        QTest::newRow("duplicate, which links") << "red_plane green_plane"
                                                << ""
                                                << "duplicate-device-symbol" << 4;
        QTest::newRow("mismatch, which links") << "spring_step spring_force"
                                               << ""
                                               << "prototype-mismatch" << 4;
        QTest::newRow("mismatch in PTX") << "spring_step spring_force"
                                         << "compute_90"
                                         << "prototype-mismatch" << 4;
    }
    void namesTheCause() {
        QFETCH(QString, files);
        QFETCH(QString, option);
        std::vector<std::string> paths;
        for (const QString& file : files.split(' '))
            paths.push_back(faulty(file.toStdString()));
        Overrides overrides{option.startsWith("no-") ? "" : option.toStdString()};
        overrides.rdc = option != "no-rdc";
        overrides.devrt = option != "no-devrt";
        const Findings findings = buildFiles(paths, overrides)->findings;
        QVERIFY(!findings.empty());
        QTEST(qt(findings[0].id.text()), "id");
        QTEST(findings[0].where.line, "line");
        QVERIFY(!findings[0].fix.empty());
    }

    void cudadevrtLinksForJetsonOrinOnlyFromCuda13_2() {
        const auto build = buildFiles({faulty("bucket_fill")}, {"sm_87"});
        const bool links = installedToolkit().release.version >= CudaVersion{13, 2};
        QCOMPARE(build->program->isLinked(), links);
        QCOMPARE(idsOf(build->findings), links ? "" : "missing-cudadevrt");
    }

    void keepsPtxAndSymbolsAfterAFailedLink() {
        const auto program = buildFiles({faulty("hash_keys")})->program;
        QVERIFY(!program->isLinked());
        QVERIFY(contains(ptxListing(*program).text, ".entry _Z5slots"));
        QCOMPARE(program->findSymbol("_Z8scramblejj")->afterLink, SymbolState::Undefined);
    }

    void virtualArchGivesPtxThatLinksForARealGpu() {
        const auto build = buildText(defaultSample().text, {"COMPUTE_80"});
        QCOMPARE(idsOf(build->findings), "virtual-arch-no-cubin");
        QVERIFY(build->ok() && build->program->cubin.empty());
        QCOMPARE(build->findings[0].remedy->value, "sm_80");
        QCOMPARE(idsOf(disassemble(*build->program).error()), "virtual-arch-no-cubin");
        QCOMPARE(readCubin(cubinFor(*build->program, 90).value())->sm, 90);
        QCOMPARE(idsOf(checkLoads({build->arch, build->cuda}, {.sm = 75}, 0).error()), "no-binary-for-gpu");
    }

    void droppedArchOffersOneThatWorks() {
        const Findings findings = buildText(defaultSample().text, {"compute_35"})->findings;
        QCOMPARE(idsOf(findings), "unsupported-arch virtual-arch-no-cubin");
        KL_VERIFY_CLEAN(buildText(defaultSample().text, {findings[1].remedy->value})->findings);
        QCOMPARE(buildText(defaultSample().text, {"compute_35"}, 86)->findings[0].remedy->value, "sm_86");
    }

    void warnsOfWhatIsDeprecatedOnlyInTheUsersCode() {
        const Findings findings = buildText("#include <cuda_fp8.h>\n"
                                            "[[deprecated]] __device__ int old() { return 1; }\n"
                                            "__global__ void k(int* out) { *out = old(); }")
                                      ->findings;
        QCOMPARE(idsOf(findings), "compiler");
        QCOMPARE(findings[0].where.line, 3);
    }

    void aCommentSilencesAWarningAndWerrorPromotesIt() {
        const std::string code = "__global__ void k() {\n  int unused;";
        QCOMPARE(idsOf(buildText(code + "\n}")->findings), "compiler");
        KL_VERIFY_CLEAN(buildText(code + " // ignore compiler\n}")->findings);
        Overrides strict;
        strict.warningsAreErrors = true;
        QVERIFY(!buildText(code + "\n}", strict)->ok());
    }
};

KL_TEST(BuildTest)

}  // namespace kernellab

#include "build_test.moc"
