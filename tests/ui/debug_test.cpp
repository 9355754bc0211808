#include "tests/ui/window_driver.h"
#include "ui/panes/code/build_listings.h"
#include "ui/panes/results/buffers_pane.h"
#include "ui/panes/results/debug_pane.h"

#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QTableView>
#include <QTreeWidget>

namespace kernellab {

class DebugTest : public QObject {
    Q_OBJECT

    static QTreeWidget& treeOf(WindowDriver& window, const QString& name) {
        const auto trees = window.pane<DebugPane>().findChildren<QTreeWidget*>();
        return **std::ranges::find(trees, name, &QWidget::accessibleName);
    }

    /// The line of the stop that it leads to.
    static int lineAfter(WindowDriver& window, const QString& button) {
        DebugPane& pane = window.pane<DebugPane>();
        (*std::ranges::find(pane.moves(), button, &QAction::iconText))->trigger();
        return window.settle() && pane.stop() ? pane.stop()->at.where.line : 0;
    }

private slots:
    void cleanup() { WindowDriver::discardDrafts(); }

    void findsTheLessonsBug() {
        WindowDriver window({"resources/lessons/19_debugging/start.cu"}, {DeviceChoice::Cpu, 60});
        QVERIFY(window.settle());
        DebugPane& pane = window.pane<DebugPane>();
        CodeEditor& editor = window.editor();
        QTest::mouseClick(editor.viewport(), Qt::LeftButton, {}, {6, editor.textHeight(0) * 21 / 2});
        QCOMPARE(lineAfter(window, "Continue"), 11);
        QCOMPARE(editor.valueOfName("first"), "first = 0");

        auto* block = pane.findChild<BlockView*>();
        QTest::mouseClick(block, Qt::LeftButton, {}, block->cellOf(2).center());
        QVERIFY(window.settle());
        QCOMPARE(editor.valueOfName("r"), "r = 2");
        QCOMPARE(lineAfter(window, "Into"), 4);
        QCOMPARE(editor.valueOfName("row"), "row = &values[2]");
        QCOMPARE(lineAfter(window, "Over"), 5);
        QTreeWidget& variables = treeOf(window, "Variables");
        variables.setCurrentItem(variables.findItems("value", Qt::MatchExactly).at(0));
        QVERIFY(window.settle());
        QCOMPARE(block->describeThread(3), "Thread (3, 0, 0): here, line 5\n5");
        QCOMPARE(treeOf(window, "Calls and launches").topLevelItemCount(), 3);
        window.photograph("debug");
        QCOMPARE(lineAfter(window, "Back"), 4);
        QCOMPARE(lineAfter(window, "Reverse"), 11);

        auto* table = window.pane<BuffersPane>().findChild<QTableView*>();
        auto* chooser = window.pane<BuffersPane>().findChild<QComboBox*>();
        window.pane<BuffersPane>().bringToFront();
        chooser->setCurrentIndex(chooser->findText("sums", Qt::MatchStartsWith));
        QTRY_VERIFY(table->model()->index(0, 1).isValid());
        table->setCurrentIndex(table->model()->index(0, 1));
        const QList<QAction*> actions = table->actions();
        (*std::ranges::find(actions, "Who wrote this?", &QAction::text))->trigger();
        QVERIFY(window.settle());
        QTreeWidget& writes = treeOf(window, "Writes");
        QCOMPARE(writes.topLevelItemCount(), 8);
        QCOMPARE(writes.topLevelItem(2)->text(0), "3 → 6");
        emit writes.itemActivated(writes.topLevelItem(2), 0);
        QVERIFY(window.settle());
        QCOMPARE(editor.valueOfName("value"), "value = 3");
        window.photograph("debug-writes");

        pane.countLines();
        QVERIFY(window.settle());
        QCOMPARE(editor.marginNotes().at(4), "×4, lanes 8, sectors 1");
        window.photograph("debug-counts");
    }

    void aRightClickInTheMarginChoosesTheThread() {
        WindowDriver window({"resources/lessons/19_debugging/start.cu"}, {DeviceChoice::Cpu, 60});
        QVERIFY(window.settle());
        CodeEditor& editor = window.editor();
        QTimer::singleShot(0, &window, [&editor] {
            auto* dialog = editor.findChild<QDialog*>();
            dialog->findChildren<QLineEdit*>().at(2)->setText("r == 3");
            WindowDriver::press(*dialog, "OK");
        });
        const QPoint margin(6, editor.textHeight(0) * 21 / 2);
        QContextMenuEvent click(QContextMenuEvent::Mouse, margin, editor.mapToGlobal(margin));
        QApplication::sendEvent(editor.viewport(), &click);
        QCOMPARE(lineAfter(window, "Continue"), 11);
        QCOMPARE(editor.valueOfName("r"), "r = 3");
        window.pane<PtxPane>().bringToFront();
        QCOMPARE(lineAfter(window, "Into"), 4);
        QVERIFY(window.pane<PtxPane>().isOnView());
        window.photograph("debug-ptx");
    }

    void goesToBothAccessesOfARace() {
        WindowDriver window({}, {DeviceChoice::Cpu, 60});
        QVERIFY(
            window.setText(launchingK("__global__ void k(int* out) {\n  __shared__ int tile[96];\n  int t = "
                                      "threadIdx.x;\n  if (t >= 90) return;\n  tile[t] = t;\n"
                                      "  if (t % 3) out[t] = tile[t / 2];\n  __syncthreads();\n}",
                                      96, "grid = 1\nblock = 96")));
        window.toolBar().run->trigger();
        QVERIFY(window.settle());
        QVERIFY(WindowDriver::press(window, "Debug this") && window.settle());
        DebugPane& pane = window.pane<DebugPane>();
        QCOMPARE(pane.stop()->at.where.line, 6);
        window.photograph("debug-race");
        QVERIFY(WindowDriver::press(pane, "Go to the other access") && window.settle());
        QCOMPARE(pane.stop()->at.where.line, 5);
    }

    void aPauseOutlastsTheTimeOutAndStopEndsAnEndlessStep() {
        WindowDriver window({}, {DeviceChoice::Cpu, 0.3});
        QVERIFY(
            window.setText(launchingK("__global__ void k(int* out) {\n  int i = 0;\n  while (out[0] == 0) "
                                      "out[1] = ++i;\n  out[2] = 1;\n}",
                                      4)));
        QCOMPARE(lineAfter(window, "Continue"), 2);
        QTest::qWait(500);
        QCOMPARE(lineAfter(window, "Over"), 3);
        window.bench().runs().options.timeoutSeconds = 600;
        window.pane<DebugPane>().moves().at(0)->trigger();
        QTest::qWait(200);
        window.toolBar().stop->trigger();
        QVERIFY(window.settle());
        QCOMPARE(lineAfter(window, "Back"), 2);
    }
};

KL_TEST(DebugTest)

}  // namespace kernellab

#include "debug_test.moc"
