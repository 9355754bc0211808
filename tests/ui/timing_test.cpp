#include "tests/ui/window_driver.h"
#include "ui/panes/results/timing_pane.h"

#include <QBarCategoryAxis>
#include <QChartView>
#include <QComboBox>
#include <QLegendMarker>
#include <QTreeView>

namespace kernellab {

class TimingTest : public QObject {
    Q_OBJECT

    const QString sweep_ = "tests/cases/results/sweep_format_1.json";

private slots:
    void pinsABaselineAndSwitchesSeries() {
        WindowDriver window({sweep_});
        TimingPane& pane = window.pane<TimingPane>();
        const auto chart = [&pane] { return pane.findChild<QChartView*>()->chart(); };
        const qsizetype lines = chart()->series().size();
        emit chart()->legend()->markers().at(0)->clicked();
        QVERIFY(!chart()->series().at(0)->isVisible());
        QVERIFY(WindowDriver::press(pane, "Pin"));
        QCOMPARE(chart()->series().size(), 2 * lines);
    }

    void aFamilyOpensToItsForms() {
        WindowDriver window({"resources/recorded/smooth_loop.json"});
        TimingPane& pane = window.pane<TimingPane>();
        auto* view = pane.findChild<QChartView*>();
        const auto bars = [view] {
            return qobject_cast<QBarCategoryAxis*>(view->chart()->axes(Qt::Vertical).at(0))->categories();
        };
        QCOMPARE(bars().join(','), "own:parent,▸ device launches,cooperative,▸ graphs,host-queued,host-sync");
        QTRY_VERIFY(view->chart()->plotArea().height() > 0);
        const QRectF area = view->chart()->plotArea();
        QTest::mouseClick(view->viewport(), Qt::LeftButton, {},
                          view->mapFromScene(area.left() + 2, area.top() + area.height() * 2.5 / 6));
        QTRY_VERIFY(bars().contains("graph-while") && !bars().contains("device-chunked"));
        QVERIFY(WindowDriver::press(pane, "All forms"));
        QCOMPARE(bars().size(), 12);
    }

    void opensTheGeneratedCode() {
        WindowDriver window({"resources/recorded/smooth_loop.json"});
        auto* table = window.pane<TimingPane>().findChild<QTreeView*>();
        table->setCurrentIndex(table->model()->index(7, 0));
        QVERIFY(WindowDriver::press(window, "Read the code") && window.settle());
        KL_VERIFY_CONTAINS(window.editor().text(), "everyone.sync();");
        QVERIFY(window.pane<TimingPane>().comparison());
    }
};

KL_TEST(TimingTest)

}  // namespace kernellab

#include "timing_test.moc"
