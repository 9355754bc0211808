#pragma once

#include "core/lab/build.h"
#include "ui/widgets/pane.h"

class QTreeWidget;
class QTreeWidgetItem;

namespace kernellab {

/// The TOML block as a form. It changes nothing itself: an edit goes to the editor, where it can be undone.
class FormPane : public Pane {
    Q_OBJECT
public:
    explicit FormPane(QWidget* parent = nullptr);

    void setBuild(std::shared_ptr<const Build> build);

signals:
    /// `source` is the text that the form was made from.
    void valueTyped(const Setting& setting, const std::string& source, const std::string& typed);

private:
    void addRows(QTreeWidgetItem& parent, const Setting& table);

    std::shared_ptr<const Build> build_;
    std::map<const QTreeWidgetItem*, const Setting*> settings_;
    QTreeWidget* tree_;
};

}  // namespace kernellab
