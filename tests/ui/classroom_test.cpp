#include "core/base/strings.h"
#include "core/lab/samples.h"
#include "tests/support/window_driver.h"

namespace kernellab {

class ClassroomTest : public QObject {
    Q_OBJECT

private slots:
    void checksALessonOnARemoteDevice() {
        RunOptions options{DeviceChoice::Cpu};
        options.remote = "env";
        WindowDriver window({}, options);
        LearnPane& learn = *window.panes().learn;
        Panes::raise(&learn);
        learn.showLesson(0);
        QVERIFY(WindowDriver::press(learn, "Check") && window.settle());
        QVERIFY(learn.verdict().text().startsWith("Not yet."));
        QVERIFY(WindowDriver::press(learn, "Solution") && WindowDriver::press(learn, "Check") &&
                window.settle());
        QCOMPARE(learn.verdict().text(), "That is right.");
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
