#pragma once

#include "ui/kit/pane.h"
#include "ui/panes/guide/findings_model.h"

#include <QTreeView>

class QPushButton;
class QTextBrowser;

namespace kernellab {

/// The list of findings, and beside it the whole of the current one.
class FindingsPane : public Pane {
    Q_OBJECT
public:
    explicit FindingsPane(Qt::Orientation layout = Qt::Horizontal, QWidget* parent = nullptr);

    const Finding* current() const;

    void setFindings(Findings findings);
    const Findings& findings() const { return model_.findings(); }

    /// Selects the next or previous finding, and chooses its place.
    void step(int direction);

signals:
    void placeChosen(const Location& where);
    void remedyChosen(const Remedy& remedy);

    void currentChanged();

protected:
    /// Under the finding's text.
    QBoxLayout& buttons() const { return *buttons_; }

private:
    void showDetail();
    void chooseCurrent();

    FindingsModel model_;
    QTreeView* list_;
    QTextBrowser* detail_;
    QPushButton* remedy_;
    QBoxLayout* buttons_ = nullptr;
};

}  // namespace kernellab
