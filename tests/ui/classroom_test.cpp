#include "core/base/text/strings.h"
#include "core/experiment/compare/result_file.h"
#include "core/lab/session/recordings.h"
#include "core/lab/session/samples.h"
#include "tests/support/device_fixture.h"
#include "tests/ui/window_driver.h"
#include "ui/panes/guide/learn_pane.h"
#include "ui/panes/results/buffers_pane.h"

#include <QTextBrowser>

#include <QComboBox>
#include <QSettings>
#include <QTextBrowser>

namespace kernellab {

class ClassroomTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { WindowDriver::discardDrafts(); }

    void checksALessonOnARemoteDevice() {
        RunOptions options{DeviceChoice::Cpu};
        options.remote = "env";
        WindowDriver window({}, options);
        LearnPane& learn = window.pane<LearnPane>();
        learn.bringToFront();
        learn.showLesson(0);
        QVERIFY(WindowDriver::press(learn, "Check") && window.settle());
        QVERIFY(learn.verdict().text().startsWith("Not yet."));
        window.photograph("lesson");
        QVERIFY(WindowDriver::press(learn, "Solution") && WindowDriver::press(learn, "Check") &&
                window.settle());
        QCOMPARE(learn.verdict().text(), "That is right.");
    }

    void teachesTheWholeCourse() {
        QSettings().remove("lessonsDone");
        WindowDriver window({}, {DeviceChoice::Cpu});
        LearnPane& learn = window.pane<LearnPane>();
        learn.bringToFront();
        learn.showLesson(0);
        QVERIFY(window.replaceText("// Launch squares here.", "squares<<<4, 1>>>(out);"));
        QVERIFY(WindowDriver::press(learn, "Check") && window.settle() && WindowDriver::press(learn, "Hint"));
        KL_VERIFY_CONTAINS(learn.verdict().text(), "swapped");
        const QString page = learn.findChild<QTextBrowser*>()->toPlainText();
        QVERIFY(page.contains("Hint 1.") && !page.contains("Hint 2."));
        window.photograph("lesson-swapped");
        const Scratch scratch;
        window.saveReport(qt(scratch.path("r.html")));
        QTRY_VERIFY(isFile(scratch.path("r.html")));
        for (const char* part : {"Lesson: A first child", "Not passed.", "0, 0, 0, 0"})
            KL_VERIFY_CONTAINS(qt(scratch.read("r.html")), part);

        for (int number = 1; number <= std::ssize(lessons()); ++number) {
            QVERIFY(WindowDriver::press(learn, "Check") && window.settle());
            KL_VERIFY_CONTAINS(learn.verdict().text(), "Not yet.");
            window.photograph(QString("lesson-%1-wrong").arg(number));
            QVERIFY(window.setText(learn.lesson()->solution->text) && WindowDriver::press(learn, "Check") &&
                    window.settle());
            KL_VERIFY_CONTAINS(learn.verdict().text(), "That is right");
            window.photograph(QString("lesson-%1-right").arg(number));
            QCOMPARE(WindowDriver::press(learn, "Next lesson"), number < std::ssize(lessons()));
        }
        QVERIFY(WindowDriver().pane<LearnPane>().findChild<QComboBox*>()->itemText(17).startsWith("✓ 17."));
    }

    void opensATeachersFolder() {
        const Scratch scratch;
        scratch.write("a/three.h", "constexpr int kThree = 3;\n");
        scratch.write("a/start.cu",
                      launchingK("#include \"three.h\"\n__global__ void k(int* out) { *out = kThree; }"));
        scratch.write(
            "a/lesson.md",
            "# Mine\n\n![](wide.png)\n\n![gone](gone.png)\n<!-- check\nbuffers = { out = [3] }\n-->\n");
        scratch.write("b/lesson.md", "# Broken\n\n<!-- check\n");
        QImage picture(2000, 400, QImage::Format_RGB32);
        picture.fill(Qt::darkCyan);
        QVERIFY(picture.save(qt(scratch.path("a/wide.png"))));
        WindowDriver window({}, {DeviceChoice::Cpu});
        LearnPane& learn = window.pane<LearnPane>();
        learn.openFolder(qt(scratch.path("")));
        QSettings().remove("lessonFolder");
        QVERIFY(window.settle() && window.bench().build()->ok() && !WindowDriver::press(learn, "Solution"));
        QVERIFY(WindowDriver::press(learn, "Check") && window.settle());
        QCOMPARE(learn.verdict().text(), "That is right.");
        const QTextBrowser& page = *learn.findChild<QTextBrowser*>();
        QVERIFY(page.toPlainText().contains("gone.png") && !page.toPlainText().contains("wide.png"));
        QVERIFY(page.document()->size().width() <= page.width());
        window.photograph("lesson-own");
        QVERIFY(WindowDriver::press(learn, "Next lesson"));
        KL_VERIFY_CONTAINS(page.toPlainText(), "lesson.md:3");
    }

    void saysWhenAnotherFileWasChecked() {
        WindowDriver window({}, {DeviceChoice::Cpu});
        LearnPane& learn = window.pane<LearnPane>();
        learn.showLesson(0);
        window.tabs().openText({"mine.cu", launchingK("__global__ void k(int* out) {}")});
        learn.check();
        QVERIFY(window.settle());
        QVERIFY(learn.verdict().text().startsWith("Not yet, in mine.cu."));
    }

    void givesAnIdleRemoteBackAndReconnects() {
        const Scratch scratch;
        RunOptions options{DeviceChoice::Cpu};
        options.remote = "sh " + scratch.write("far.sh", "echo $$ >\"$0.pid\"; exec \"$@\"");
        WindowDriver window({}, options);
        window.bench().runs().idleLimit = std::chrono::milliseconds(200);
        window.tabs().openText({"k.cu", launchingK("__global__ void k(int* out) { printf(\"ran\"); }")});
        std::string printed;
        connect(&window.bench(), &Workbench::reported, this,
                [&printed](const AnyReport& report) { printed += commonPart(report).printed; });
        for (const char* expected : {"ran", "ranran"}) {
            window.toolBar().run->trigger();
            QVERIFY(window.settle());
            QCOMPARE(printed, expected);
            const std::string runner = "/proc/" + std::string(trim(scratch.read("far.sh.pid"))) + "/status";
            QTRY_VERIFY_WITH_TIMEOUT(!isFile(runner), 20000);
        }
    }

    void everySampleHasARecordedRunAndAPicture() {
        for (const SourceFile& sample : samples()) {
            QVERIFY2(!recordedRunOf(sample).empty(), sample.name.c_str());
            QVERIFY2(recordedPictureOf(sample).starts_with("<svg"), sample.name.c_str());
            const auto build = buildExperiment({{sample}});
            QCOMPARE(recordedComparison(*build).has_value(),
                     build->experiment.loop() || !build->experiment.variants.empty());
        }
        KL_VERIFY_CONTAINS(qt(whereSamplesWereRecorded()), "H100");
    }

    void aSampleFromTheGalleryShowsItsImage() {
        WindowDriver window({}, {DeviceChoice::Cpu});
        window.pane<LearnPane>().bringToFront();
        auto* page = window.pane<LearnPane>().findChild<QTextBrowser*>();
        KL_VERIFY_CONTAINS(page->toHtml(), "href=\"mandelbrot.cu\"");
        emit page->anchorClicked(QUrl("mandelbrot.cu"));
        window.toolBar().run->trigger();
        QVERIFY(window.settle());
        QTRY_COMPARE(window.pane<BuffersPane>().findChild<PlotView*>()->values().columns, 256);
        window.photograph("gallery");
    }

    void writesAReportInWhichTextStaysText() {
        const Scratch scratch;
        WindowDriver window({}, {DeviceChoice::Cpu});
        QVERIFY(window.setText("// <script>\n" + replaceAll(defaultSample().text, "= 1000", "= 4")));
        for (QAction* job : {window.toolBar().trace, window.toolBar().compare}) {
            job->trigger();
            QVERIFY(window.settle());
        }
        window.saveReport(qt(scratch.path("r.html")));
        QTRY_VERIFY_WITH_TIMEOUT(isFile(scratch.path("r.html")), 20000);
        const QString html = qt(scratch.read("r.html"));
        QCOMPARE(html.count("<svg"), 2);
        QVERIFY(html.contains("&lt;script&gt;") && !html.contains("<script") && html.contains("STG"));
    }
};

KL_TEST(ClassroomTest)

}  // namespace kernellab

#include "classroom_test.moc"
