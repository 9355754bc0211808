#pragma once

#include "ui/widgets/pane.h"
#include "ui/widgets/table_model.h"

#include <QSortFilterProxyModel>

class QCheckBox;

namespace kernellab {

class SymbolsPane : public Pane {
    Q_OBJECT
public:
    explicit SymbolsPane(QWidget* parent = nullptr);

    void setSymbols(std::vector<Symbol> symbols);

    /// As sorted and filtered.
    QAbstractItemModel& rows() { return sorted_; }

signals:
    void symbolChosen(const Symbol& symbol);

private:
    void fill();

    std::vector<Symbol> all_, listed_;
    TableModel model_;
    QSortFilterProxyModel sorted_;
    QCheckBox* internal_;
    QTreeView* view_;
};

}  // namespace kernellab
