#include "core/base/text/strings.h"
#include "core/compiler/toolkit/nvrtc.h"
#include "core/compiler/toolkit/toolkit.h"
#include "tests/support/programs.h"

namespace kernellab {

class ToolkitTest : public QObject {
    Q_OBJECT

    static int usualMajor() { return installedToolkit().release.version.major; }

    static void linkLibraries(const fs::path& folder) {
        fs::create_directories(folder);
        for (const ToolkitPart* part : installedToolkit().parts())
            if (part->isEssential)
                fs::create_symlink(fs::absolute(part->path), folder / part->path.filename());
    }

    static void writeRuntimeHeaders(const fs::path& root, const CudaVersion& version) {
        fs::create_directories(root / "include");
        QVERIFY(writeFileAtomically(root / "include/cuda_runtime_api.h",
                                    "#define CUDART_VERSION  " + std::to_string(version.number()) + "\n"));
        QVERIFY(writeFileAtomically(root / "include/cuda_fp16.h", ""));
    }

    static ToolkitPart partNamed(const Toolkit& toolkit, const QString& name) {
        const auto parts = toolkit.parts();
        return **std::ranges::find(parts, name.toStdString(), &ToolkitPart::name);
    }

private slots:
    void buildsForTheArchsThatItsReleaseLists() {
        QCOMPARE(supportedSms().value(), installedToolkit().release.sms);
        QCOMPARE(nvrtcVersionText().value(), installedToolkit().release.version.text());
    }

    void hasAWheelForEveryPartOfEveryRelease() {
        for (const CudaRelease& release : cudaReleases())
            for (const ToolkitPart* part : installedToolkit().parts())
                QVERIFY(release.wheels.contains(part->wheelKey) ||
                        release.condaPackages.contains(part->wheelKey));
        QVERIFY(findRelease({13, 99}).value().wheels.empty());
        QVERIFY(!findRelease({11, 8}));
    }

    void understandsACondaEnvironment() {
        const Scratch conda;
        const fs::path target = conda.path("targets/x86_64-linux");
        linkLibraries(target / "lib");
        writeRuntimeHeaders(target, installedToolkit().release.version);
        fs::create_directory_symlink(target / "lib", conda.path("lib"));

        const Toolkit toolkit = findToolkit({conda.path("")}, usualMajor());
        QVERIFY(toolkit.hasEssentials());
        QCOMPARE(toolkit.headers.path, target / "include");
        QCOMPARE(toolkit.release.version.text(), installedToolkit().release.version.text());
    }

    void takesNoPartOfAnotherVersion() {
        const Scratch scratch;
        const fs::path other = scratch.path("other");
        const fs::path whole = scratch.path("whole");
        linkLibraries(other / "lib");
        fs::remove(other / "lib" / installedToolkit().release.nvrtcLibrary);
        writeRuntimeHeaders(other, {usualMajor(), 7});
        linkLibraries(whole / "lib");
        writeRuntimeHeaders(whole, installedToolkit().release.version);

        const Toolkit toolkit = findToolkit({other, whole}, usualMajor());
        QCOMPARE(toolkit.cudadevrt.path, whole / "lib/libcudadevrt.a");
        QCOMPARE(toolkit.headers.path, whole / "include");

        fs::remove(whole / "lib/libcudadevrt.a");
        KL_VERIFY_CONTAINS(messagesOf(findToolkit({whole, other}, usualMajor()).cudadevrt.require().error()),
                           QString("That of %1.7 in").arg(usualMajor()));
    }

    void refusesAFileThatIsCutOff_data() {
        QTest::addColumn<QString>("part");
        QTest::addColumn<double>("share");
        for (const char* part : {"NVRTC", "nvJitLink", "cudadevrt"})
            for (const double share : {0.0, 0.00001, 0.003, 0.5, 0.9999})
                QTest::addRow("%s, %g of it", part, share) << part << share;
    }

    void refusesAFileThatIsCutOff() {
        QFETCH(QString, part);
        QFETCH(double, share);
        const Scratch scratch;
        const fs::path root = scratch.path("cut");
        const fs::path real = partNamed(installedToolkit(), part).path;
        const fs::path cut = root / "lib" / real.filename();
        linkLibraries(root / "lib");
        fs::remove(cut);
        fs::copy_file(real, cut);
        fs::resize_file(cut, static_cast<std::uintmax_t>(static_cast<double>(fs::file_size(real)) * share));

        const Findings refusal = partNamed(findToolkit({root}, usualMajor()), part).require().error();
        QCOMPARE(idsOf(refusal), "no-toolkit");
        KL_VERIFY_CONTAINS(messagesOf(refusal), qt(cut.string() + " is cut off"));

        linkLibraries(scratch.path("whole/lib"));
        const Toolkit mended = findToolkit({root, scratch.path("whole")}, usualMajor());
        QVERIFY(mended.hasEssentials());
        KL_VERIFY_CONTAINS(messagesOf(mended.passedOver), qt(cut.string()));
    }

    void saysHowToGetAMissingPart() {
        const Findings findings = findToolkit({"/nowhere"}, usualMajor()).nvdisasm.require().error();
        QCOMPARE(idsOf(findings), "no-toolkit");
        QVERIFY(contains(findings[0].fix, "cuda-nvdisasm"));
    }
};

KL_TEST(ToolkitTest)

}  // namespace kernellab

#include "toolkit_test.moc"
