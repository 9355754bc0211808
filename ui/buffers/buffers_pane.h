#pragma once

#include "ui/buffers/buffer_model.h"
#include "ui/widgets/pane.h"

class QComboBox;
class QDoubleSpinBox;
class QTableView;

namespace kernellab {

class BuffersPane : public Pane {
    Q_OBJECT
public:
    explicit BuffersPane(BufferReader reader, QWidget* parent = nullptr);

    void setBuffers(std::vector<BufferHandle> buffers);
    void reset();
    BufferModel& model() { return model_; }

private:
    void showBuffer();
    void showElement();

    std::vector<BufferHandle> buffers_;
    BufferModel model_;
    std::uint64_t page_ = 0;
    QComboBox* names_;
    QDoubleSpinBox* element_;  // QSpinBox stops at 2^31.
    QLabel* extent_;
    QTableView* table_;
};

}  // namespace kernellab
