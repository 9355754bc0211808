#pragma once

#include <QComboBox>

#include <optional>

namespace kernellab {

/// The archs that NVRTC supports, with their GPUs. Any other name can be typed, to see what happens.
class ArchBox : public QComboBox {
    Q_OBJECT
public:
    explicit ArchBox(QWidget* parent = nullptr);

    void setArchs(const std::vector<int>& sms, int gpuSm);

    /// Shows an arch, without choosing it.
    void display(const QString& arch);
    QString arch() const;

signals:
    void chosen(const QString& arch);

protected:
    void focusInEvent(QFocusEvent* event) override;

private:
    QString displayed_;
};

}  // namespace kernellab
