#pragma once

#include "core/analysis/binaries/prediction.h"
#include "core/compiler/toolkit/choice.h"
#include "ui/kit/worker.h"
#include "ui/panes/code/listing_pane.h"
#include "ui/panes/guide/findings_pane.h"

#include <QDialog>
#include <QLayout>

class QComboBox;
class QLineEdit;
class QPushButton;
class QTabWidget;
class QTreeView;

namespace kernellab {

/// A binary's images, symbols and listings, and what a GPU would make of it.
class BinaryWindow : public QDialog {
    Q_OBJECT
public:
    BinaryWindow(const GpuTarget& gpu, QWidget* parent = nullptr);

    void openFile(const QString& path);
    void setLookUp(const QString& name);
    /// Saves the linked cubin there, and shows it.
    void linkTo(const QString& path);

    FindingsPane& verdict() const { return *verdict_; }
    QString prediction() const { return prediction_->text(); }

private:
    QLayout* makeQuestion(const GpuTarget& gpu);
    QWidget* makeContents();
    LookUp lookUp() const;
    void predict();
    void showImage();
    void showFailure(const Findings& findings);

    std::shared_ptr<const Inspection> binary_;
    TableModel images_, symbols_;
    QTreeView *imageView_, *symbolView_;
    QTabWidget* tabs_;
    ListingPane* listing_;
    QLineEdit* name_;
    QComboBox *arch_, *driver_;
    QLabel* prediction_;
    QPushButton* link_;
    FindingsPane* verdict_;
    Worker reader_, lister_;
};

}  // namespace kernellab
