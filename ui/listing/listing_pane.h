#pragma once

#include "core/binary/listing.h"
#include "ui/widgets/code_view.h"
#include "ui/widgets/pane.h"

class QCheckBox;
class QComboBox;

namespace kernellab {

/// PTX or SASS, whole or one function at a time.
class ListingPane : public Pane {
    Q_OBJECT
public:
    explicit ListingPane(const QString& name, QWidget* parent = nullptr);

    void setListing(Listing listing);

    /// Keeps what is shown, and says why it is not that of the text in the editor.
    /// With nothing shown, the reason becomes the notice.
    void markOutOfDate(const QString& reason);

    void selectFunction(const std::string& symbol);
    CodeView& view() const { return *view_; }

private:
    void showSelection();

    Listing listing_;
    QComboBox* functions_;
    QCheckBox* lineInfo_;
    QLabel* outOfDate_;
    CodeView* view_;
};

}  // namespace kernellab
