#include "core/lab/session/samples.h"
#include "tests/support/device_fixture.h"
#include "tests/ui/window_driver.h"
#include "ui/panes/results/buffers_pane.h"
#include "ui/panes/results/output_pane.h"
#include "ui/panes/results/timing_pane.h"

#include <QAbstractItemModelTester>

#include <algorithm>

namespace kernellab {

class WindowDeviceTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() {
        if (!Session().chooseDevice(testDevice()))
            QSKIP("This machine does not have the device.");
    }
    void cleanup() { WindowDriver::discardDrafts(); }

    void comparesTheSample() {
        WindowDriver window({}, {testDevice(), 120});
        window.toolBar().compare->trigger();
        QVERIFY(window.settle());
        QCOMPARE(window.findingIds().remove("gpu-busy"), "");
        QVERIFY(std::ranges::all_of(window.pane<TimingPane>().comparison().value().rows, &Row::matches));
        window.photograph("compare");
    }

    void showsOutputAndBuffers() {
        WindowDriver window({"samples/hello_children.cu"}, {testDevice()});
        window.toolBar().run->trigger();
        QVERIFY(window.settle());
        QCOMPARE(window.pane<OutputPane>().view().text(),
                 "parent\nchild 0\nchild 1\nchild 2\nchild 3\ntail launch: the squares add up to 14\n");
        BufferModel& model = window.pane<BuffersPane>().model();
        const QAbstractItemModelTester tester(&model);
        QTRY_COMPARE(model.index(0, 3).data(), "9");
    }

    void plotsALargeBufferFromAFewOfItsValues() {
        WindowDriver window({}, {testDevice()});
        QVERIFY(
            window.setText(launchingK("__global__ void k(int* out) { out[99950000] = 5; }", 100'000'000)));
        window.toolBar().run->trigger();
        QVERIFY(window.settle());
        auto* form = window.pane<BuffersPane>().findChildren<QComboBox*>().at(3);
        const PlotView& plot = *window.findChild<PlotView*>();
        form->setFocus();
        QTest::keyClick(form, Qt::Key_Down);
        QTRY_COMPARE(plot.values().values.size(), 2000U);
        QCOMPARE(plot.values().values.back(), 5.0);
        QTest::keyClick(form, Qt::Key_Down);
        QTRY_COMPARE(plot.values().values.size(), 500U * 500U);
    }

    void stopsALongRunAndRunsAgain() {
        WindowDriver window({}, {testDevice()});
        QVERIFY(window.setText(launchingK("__global__ void k(volatile int* out) { for (long i = 0; i < "
                                          "400000000 && *out == 0; ++i) {} }")));
        window.toolBar().run->trigger();
        QTest::qWait(500);
        QVERIFY(!window.toolBar().run->isEnabled());
        window.toolBar().stop->trigger();
        QVERIFY(window.settle());
        QCOMPARE(window.findingIds(), "stopped");
        QVERIFY(window.replaceText("400000000", "4"));
        window.toolBar().run->trigger();
        QVERIFY(window.settle());
        QCOMPARE(window.findingIds(), "");
    }
};

KL_TEST(WindowDeviceTest)

}  // namespace kernellab

#include "window_device_test.moc"
