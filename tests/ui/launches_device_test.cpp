#include "core/base/text/strings.h"
#include "tests/ui/window_driver.h"
#include "ui/panes/results/launches_pane.h"
#include "ui/panes/results/timing_pane.h"

#include <QAbstractItemModelTester>
#include <QJsonArray>
#include <QJsonDocument>

namespace kernellab {

class LaunchesDeviceTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        if (!Session().chooseDevice(testDevice()))
            QSKIP("This machine does not have the device.");
    }

    void foldsAndCounts() {
        WindowDriver window({}, {testDevice(), 60});
        window.toolBar().trace->trigger();
        QVERIFY(window.settle());
        LaunchModel& model = window.pane<LaunchesPane>().model();
        const QAbstractItemModelTester tester(&model);
        QCOMPARE(model.index(0, 0, model.index(0, 0)).data(), "smooth × 1,000");
        QCOMPARE(window.editor().marginNotes().begin()->second, "×1,000");
        window.editor().setCursorPosition(window.editor().marginNotes().begin()->first, 0);
        QTRY_COMPARE(window.pane<LaunchesPane>().timeline().view().selected, 1);
        window.photograph("trace-loop");
    }

    void marksBothSidesOfARace() {
        WindowDriver window({"tests/cases/races/frost_days.cu"}, {testDevice()});
        window.toolBar().trace->trigger();
        QVERIFY(window.settle());
        window.photograph("race-before-check");
        QCOMPARE(WindowDriver::press(window, "Check for races"), testDevice() == DeviceChoice::Gpu);
        QVERIFY(window.settle());
        QCOMPARE(window.findingIds(), "data-race");
        for (const int line : {3, 7})
            QCOMPARE(window.editor().markAt(line, 3), Severity::Warning);
        const LaunchModel& model = window.pane<LaunchesPane>().model();
        for (const int grid : {0, 1, 2})
            QCOMPARE(model.indexOf(grid).data().toString().startsWith("Race: "), grid > 0);
        window.photograph("race");
    }

    void stepsAndSaves() {
        WindowDriver window({"tests/cases/experiments/stream_order.cu"}, {testDevice()});
        window.toolBar().trace->trigger();
        QVERIFY(window.settle());
        LaunchesPane& pane = window.pane<LaunchesPane>();
        window.photograph("trace-streams");
        QString told;
        for (std::size_t i = 0; i < pane.timeline().painter().trace().grids.size(); ++i) {
            pane.step(1);
            told += pane.remark();
            QCOMPARE(window.editor().linkedLines().size(), 1U);
        }
        QVERIFY(told.startsWith("1 of ") && told.contains("is a tail launch"));
        const Scratch scratch;
        pane.save(qt(scratch.path("t.json")));
        pane.save(qt(scratch.path("t.svg")));
        QVERIFY(QJsonDocument::fromJson(QByteArray::fromStdString(scratch.read("t.json")))["traceEvents"]
                    .toArray()
                    .size() > 10);
        QVERIFY(contains(scratch.read("t.svg"), "tail launch"));
    }

    void leadsFromSmallChildrenToMerging() {
        WindowDriver window({"samples/many_small_children.cu"}, {testDevice(), 60});
        window.toolBar().trace->trigger();
        QVERIFY(window.settle());
        window.photograph("small-children");
        QVERIFY(WindowDriver::press(window, "Merge them") && window.settle());
        TimingPane& timing = window.pane<TimingPane>();
        window.photograph("merged");
        auto* table = timing.findChild<QTreeView*>();
        table->setCurrentIndex(table->model()->index(2, 0));
        QCOMPARE(table->currentIndex().data(), "merged");
        QVERIFY(WindowDriver::press(timing, "Read the code"));
        QVERIFY(contains(window.editor().bytes(), "lab_submit") &&
                contains(window.editor().bytes(), "// add_list"));
    }
};

KL_TEST(LaunchesDeviceTest)

}  // namespace kernellab

#include "launches_device_test.moc"
