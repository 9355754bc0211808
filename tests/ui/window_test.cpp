#include "core/base/text/strings.h"
#include "core/lab/session/build_watch.h"
#include "tests/ui/window_driver.h"
#include "ui/panes/code/build_listings.h"
#include "ui/panes/code/symbols_pane.h"
#include "ui/panes/guide/bench_findings_pane.h"
#include "ui/panes/guide/form_pane.h"

#include <QAbstractItemModelTester>
#include <QLineEdit>
#include <QTreeView>
#include <QTreeWidget>

namespace kernellab {

class WindowTest : public QObject {
    Q_OBJECT

    static void typeArch(WindowDriver& window, const QString& arch) {
        QLineEdit* field = window.findChild<ArchBox*>()->lineEdit();
        field->selectAll();
        QTest::keyClicks(field, arch);
        QTest::keyClick(field, Qt::Key_Return);
        window.settle();
    }

private slots:
    void initTestCase() { qputenv("CUDA_VISIBLE_DEVICES", ""); }
    void cleanup() { WindowDriver::discardDrafts(); }

    void listingsFollowAnEdit() {
        WindowDriver window;
        QVERIFY(contains(window.pane<PtxPane>().view().bytes(), "0f3F000000"));
        QVERIFY(window.replaceText("0.5f", "0.375f"));
        QVERIFY(contains(window.pane<PtxPane>().view().bytes(), "0f3EC00000"));
        window.pane<SassPane>().bringToFront();
        QTRY_VERIFY_WITH_TIMEOUT(contains(window.pane<SassPane>().view().bytes(), "0.375"), 60'000);
        window.pane<PtxPane>().selectFunction("_Z6parentPfS_ii");
        QVERIFY(window.pane<PtxPane>().view().bytes().starts_with(".visible .entry parent"));
    }

    void aLongBuildCanBeStoppedAndHoldsUpNoOther() {
        WindowDriver window;
        QAction* stop = window.findChild<LabToolBar*>()->stop;
        window.editor().replaceBytes("__device__ float a[1 << 25] = {1};");
        QTRY_VERIFY(stop->isEnabled());
        stop->trigger();
        QCOMPARE(window.findingIds(), "stopped");
        QVERIFY(!stop->isEnabled());
        QVERIFY(window.setText("__global__ void next() {}"));
        QCOMPARE(window.pane<SymbolsPane>().rows().index(0, 0).data(), "next");
        QTRY_COMPARE_WITH_TIMEOUT(lingeringBuilds(), 0, 300'000);
    }

    void opensANotebooksCellsWithoutItsFile() {
        const Scratch scratch;
        WindowDriver window({qt(scratch.write(
            "n.ipynb",
            R"({"cells": [{"cell_type": "code", "source": "%%cuda\n__global__ void k() {}"}]})"))});
        QCOMPARE(window.tabs().current()->title(), "n_cell1.cu");
        QVERIFY(!window.tabs().current()->isOnDisk());
        QCOMPARE(window.pane<SymbolsPane>().rows().index(0, 0).data(), "k");
    }

    void theNewestEditWins() {
        WindowDriver window;
        for (int i = 0; i < 20; ++i) {
            window.editor().replaceBytes("__global__ void k" + std::to_string(i) + "() {}");
            QTest::qWait(5);
        }
        QVERIFY(window.settle());
        QCOMPARE(window.pane<SymbolsPane>().rows().index(0, 0).data(), "k19");
    }

    void underlinesAnErrorAndGoesThere() {
        WindowDriver window;
        QVERIFY(window.setText("__global__ void k(int* p) {\n  /* é */ *p = oops;\n}"));
        QCOMPARE(window.editor().markAt(2, 16), Severity::Error);
        QVERIFY(!window.editor().markAt(2, 14));
        auto* list = window.pane<BenchFindingsPane>().findChild<QTreeView*>();
        const QAbstractItemModelTester tester(list->model());
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {},
                          list->visualRect(list->model()->index(0, 0)).center());
        QVERIFY(window.editor()
                    .bytes()
                    .substr(window.editor().send(CodeView::SCI_GETCURRENTPOS))
                    .starts_with("oops"));
    }

    void warnsOfAVirtualArchAndMendsItInOneClick() {
        WindowDriver window;
        QTRY_VERIFY(window.findChild<ArchBox*>()->findText("sm_90  Hopper", Qt::MatchStartsWith) >= 0);
        typeArch(window, "compute_80");
        QCOMPARE(window.findingIds(), "virtual-arch-no-cubin");
        QVERIFY(contains(window.pane<PtxPane>().view().bytes(), ".target sm_80"));
        KL_VERIFY_CONTAINS(window.pane<SassPane>().notice(), "virtual arch");
        QVERIFY(WindowDriver::press(window.remedyBanner(), "Use sm_80") && window.settle());
        QCOMPARE(window.findingIds(), "");
        QCOMPARE(window.findChild<ArchBox*>()->arch(), "sm_80");
        typeArch(window, "compute_35");
        QCOMPARE(window.findingIds(), "unsupported-arch virtual-arch-no-cubin");
    }

    void switchesBreakTheBuild() {
        WindowDriver window;
        const QAbstractItemModelTester tester(&window.pane<SymbolsPane>().rows());
        QVERIFY(WindowDriver::press(window, "cudadevrt") && window.settle());
        QCOMPARE(window.findingIds(), "missing-cudadevrt");
        QCOMPARE(window.pane<SymbolsPane>().rows().index(5, 3).data(), "undefined");
        QVERIFY(WindowDriver::press(window, "Link cudadevrt") && window.settle());
        QCOMPARE(window.pane<SymbolsPane>().rows().index(5, 3).data(), "resolved");
        QVERIFY(WindowDriver::press(window, "-rdc") && window.settle());
        QCOMPARE(window.findingIds(), "rdc-off");
    }

    void sortsAndFiltersSymbols() {
        WindowDriver window;
        SymbolsPane& pane = window.pane<SymbolsPane>();
        pane.bringToFront();
        QCOMPARE(pane.rows().rowCount(), 6);
        QVERIFY(WindowDriver::press(pane, "cudadevrt's own"));
        QVERIFY(pane.rows().rowCount() > 30);
        constexpr int kSize = 9;
        pane.rows().sort(kSize, Qt::DescendingOrder);
        for (int row = 1; row < pane.rows().rowCount(); ++row)
            QVERIFY(pane.rows().index(row - 1, kSize).data().toInt() >=
                    pane.rows().index(row, kSize).data().toInt());
        QTest::keyClicks(pane.findChild<QLineEdit*>(), "PARENT");
        QCOMPARE(pane.rows().rowCount(), 1);
    }

    void insertsAProposedBlock() {
        WindowDriver window;
        QVERIFY(window.setText(
            "__global__ void twice(float* x, int n) { if (threadIdx.x < n) x[threadIdx.x] *= 2; }"));
        QVERIFY(WindowDriver::press(window, "Add the proposed run settings and run") && window.settle());
        QCOMPARE(window.findingIds(), "");
        QCOMPARE(window.bench().build()->experiment.launches().size(), 1U);
        QVERIFY(contains(window.editor().bytes(), "*= 2; }\n\n// /// kernellab\n"));
    }

    void theFormChangesOneValueAndCanBeUndone() {
        WindowDriver window;
        const std::string before = "// é\r\n// /// kernellab\r\n// [params]\r\n// m = 2\r\n// n = 8  # é "
                                   "keep me\r\n// [[launch]]\r\n// kernel = \"k\"\r\n"
                                   "// grid = 1\r\n// block = [1, 2]\r\n// ///\r\n__global__ void k() {}";
        QVERIFY(window.setText(before));
        window.pane<FormPane>().bringToFront();
        const auto row = [&window](const char* key) {
            return window.pane<FormPane>()
                .findChild<QTreeWidget*>()
                ->findItems(key, Qt::MatchRecursive)
                .at(0);
        };
        QCOMPARE(row("block")->text(1), "[1, 2]");
        row("n")->setText(1, "m * 2");
        QVERIFY(window.settle());
        QCOMPARE(window.editor().bytes(), replaceAll(before, "n = 8", "n = \"m * 2\""));
        window.editor().undo();
        QCOMPARE(window.editor().bytes(), before);
    }

    void saysWhatRunLacks() {
        WindowDriver window({}, {DeviceChoice::Gpu});
        window.toolBar().run->trigger();
        QVERIFY(window.settle());
        QCOMPARE(window.findingIds(), "no-driver");
        QVERIFY(window.toolBar().run->isEnabled());
    }
};

KL_TEST(WindowTest)

}  // namespace kernellab

#include "window_test.moc"
