#pragma once

#include "core/lab/session/report.h"

#include <QAbstractTableModel>

namespace kernellab {

/// Fetches elements of a buffer from the runner, and calls back later on the caller's thread.
using BufferReader =
    std::function<void(const BufferHandle&, const ElementRange&, std::function<void(const Result<Bytes>&)>)>;

/// A page of a buffer, fetched piece by piece as it comes into view.
/// Scalars stand ten to a row; a vector or struct has a row to itself, and a column for each field.
/// What the run changed is marked.
class BufferModel : public QAbstractTableModel {
    Q_OBJECT
public:
    /// Qt's headers take memory for each row, so a large buffer is shown in pages.
    static constexpr std::uint64_t kPageElements = 100'000;

    explicit BufferModel(BufferReader reader) : reader_(std::move(reader)) {}

    void show(const BufferHandle& buffer, std::uint64_t page);
    /// One field of each element, `width` to a row. It ends after as many rows as a page has elements.
    void showMatrix(const BufferHandle& buffer, std::uint64_t width, int field);
    QModelIndex indexOfElement(std::uint64_t element) const;
    std::uint64_t elementAt(const QModelIndex& index) const {
        return first_ + index.row() * perRow() + (hasFieldColumns() ? 0 : index.column());
    }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

signals:
    void readFailed(const QString& why);

private:
    struct Piece {
        Bytes values;  // Empty while on its way.
        std::optional<Bytes> before{};
    };

    void showRange(const BufferHandle& buffer, std::uint64_t first, std::uint64_t count);
    bool hasFieldColumns() const { return matrixWidth_ == 0 && !type_.isScalar(); }
    std::uint64_t perRow() const;
    const Piece* pieceOf(std::uint64_t index) const;
    void fetch(std::uint64_t piece);

    BufferReader reader_;
    BufferHandle buffer_;
    ValueType type_;
    std::uint64_t first_ = 0;
    std::uint64_t end_ = 0;
    int generation_ = 0;
    std::uint64_t matrixWidth_ = 0;
    int field_ = 0;
    std::map<std::uint64_t, Piece> pieces_;
};

}  // namespace kernellab
