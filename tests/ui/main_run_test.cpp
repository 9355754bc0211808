#include "tests/support/mains.h"
#include "tests/ui/window_driver.h"
#include "ui/panes/results/output_pane.h"

#include <QApplication>
#include <QDialog>
#include <QLineEdit>
#include <QTimer>

namespace kernellab {

class MainRunTest : public QObject {
    Q_OBJECT

    static void answerDialog(const QString& button, const QString& arguments = {}) {
        QTimer::singleShot(0, qApp, [=] {
            QWidget* dialog = QApplication::activeModalWidget();
            QVERIFY(dialog);
            dialog->findChild<QLineEdit*>()->setText(arguments);
            QVERIFY(WindowDriver::press(*dialog, button));
        });
    }

private slots:
    void initTestCase() {
        if (!canRunMains())
            QSKIP("This machine cannot build host code.");
    }

    void hostCodeRunsOnlyOnceTheUserHasAgreed() {
        const Scratch scratch;
        const std::string file = scratch.write("p.cu", R"(#include <cstdio>
__global__ void k() { printf("kernel\n"); }
int main(int, char** argv) { fclose(fopen("ran", "w")); puts(argv[1]); k<<<1, 1>>>(); cudaDeviceSynchronize(); })");
        WindowDriver window({qt(file)});
        QVERIFY(window.settle());
        answerDialog("Cancel");
        window.bench().start(JobKind::Run);
        QVERIFY(window.settle());
        QVERIFY(!isFile(scratch.path("ran")));

        answerDialog("Run main", "\"two words\"");
        window.bench().start(JobKind::Run);
        QVERIFY(window.settle());
        QVERIFY(isFile(scratch.path("ran")));
        QVERIFY(window.pane<OutputPane>().view().bytes().starts_with("two words\nkernel\n"));

        fs::remove(scratch.path("ran"));
        window.bench().start(JobKind::Trace);
        QVERIFY(window.settle());
        QVERIFY(isFile(scratch.path("ran")));
    }
};

KL_TEST(MainRunTest)

}  // namespace kernellab

#include "main_run_test.moc"
