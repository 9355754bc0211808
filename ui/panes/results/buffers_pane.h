#pragma once

#include "ui/panes/results/buffer_model.h"
#include "ui/panes/results/plot_view.h"
#include "ui/workbench/result_pane.h"

#include <QLabel>

class QComboBox;
class QDoubleSpinBox;
class QStackedWidget;
class QTableView;

namespace kernellab {

/// A buffer as a table, a line, a heat map or a matrix; after Compare, as any strategy left it, or the
/// difference of two.
class BuffersPane : public ResultPane {
    Q_OBJECT
public:
    explicit BuffersPane(Workbench& bench);

    /// `outputs` are the strategies whose buffers can be read; none after a run.
    void setBuffers(std::vector<BufferHandle> buffers, const std::vector<std::string>& outputs);
    void reset();
    /// Writes the chosen buffer as the ending of the name says. The banner tells how that went.
    void saveAs(const QString& path);
    BufferModel& model() { return model_; }

signals:
    void writersWanted(const std::string& buffer, std::uint64_t element);

protected:
    void changeEvent(QEvent* event) override;

private:
    void onCleared() override;
    bool showReport(const AnyReport& report) override;

    enum Form { AsTable, AsLine, AsImage, AsMatrix };

    BufferHandle chosenBuffer() const;
    void openOnChange();
    void chooseUsualForm();
    void chooseBuffer();
    void showBuffer();
    void showTable(const BufferHandle& buffer);
    void showPlot(const BufferHandle& buffer);
    void onNumberChanged();

    BufferReader reader_;
    std::vector<BufferHandle> buffers_;
    BufferModel model_;
    std::uint64_t page_ = 0;
    int plotsAsked_ = 0;
    int resultsShown_ = 0;
    bool userChoseForm_ = false;
    bool userChoseBuffer_ = false;
    QComboBox *names_, *form_, *field_, *output_, *minus_;
    QLabel* numberLabel_;
    QDoubleSpinBox* number_;  // An element, or an image's width. QSpinBox stops at 2^31.
    QLabel* extent_;
    QStackedWidget* views_;
    QTableView* table_;
    PlotView* plot_;
};

}  // namespace kernellab
