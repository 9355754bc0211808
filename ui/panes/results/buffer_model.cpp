#include "ui/panes/results/buffer_model.h"

#include "core/lab/session/changes.h"
#include "ui/kit/colors.h"
#include "ui/kit/plain_text.h"

#include <QFont>

namespace kernellab {
namespace {

constexpr std::uint64_t kPieceElements = 1000;

}  // namespace

void BufferModel::show(const BufferHandle& buffer, std::uint64_t page) {
    beginResetModel();
    matrixWidth_ = 0;
    field_ = 0;
    showRange(buffer, page * kPageElements, kPageElements);
}

void BufferModel::showMatrix(const BufferHandle& buffer, std::uint64_t width, int field) {
    beginResetModel();
    matrixWidth_ = width;
    field_ = field;
    showRange(buffer, 0, width * kPageElements);
}

std::uint64_t BufferModel::perRow() const {
    if (matrixWidth_ > 0)
        return matrixWidth_;
    return type_.isScalar() ? 10 : 1;
}

/// Ends the reset that its caller began.
void BufferModel::showRange(const BufferHandle& buffer, std::uint64_t first, std::uint64_t count) {
    buffer_ = buffer;
    type_ = buffer.shownType();
    first_ = std::min(first, buffer.count);
    end_ = std::min(first_ + count, buffer.count);
    pieces_.clear();
    ++generation_;
    endResetModel();
    if (end_ > first_)
        fetch(first_ / kPieceElements);
}

QModelIndex BufferModel::indexOfElement(std::uint64_t element) const {
    return index(static_cast<int>((element - first_) / perRow()), static_cast<int>(element % perRow()));
}

int BufferModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>((end_ - first_ + perRow() - 1) / perRow());
}

int BufferModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(hasFieldColumns() ? type_.fields.size() : perRow());
}

void BufferModel::fetch(std::uint64_t piece) {
    pieces_[piece] = {};
    reader_(buffer_, {piece * kPieceElements, kPieceElements},
            [this, piece, generation = generation_](const Result<Bytes>& bytes) {
                if (generation != generation_)
                    return;
                if (!bytes)
                    return emit readFailed(qt(bytes.error()[0].message));
                pieces_[piece].values = *bytes;
                if (buffer_.recipe && buffer_.minus.empty())
                    pieces_[piece].before =
                        initialValues(*buffer_.recipe, piece * kPieceElements, bytes->size() / type_.size);
                emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
            });
}

const BufferModel::Piece* BufferModel::pieceOf(std::uint64_t index) const {
    const auto piece = pieces_.find(index / kPieceElements);
    if (piece == pieces_.end()) {
        // Being asked for a cell is the only sign that it is on view.
        const_cast<BufferModel*>(this)->fetch(index / kPieceElements);
        return nullptr;
    }
    return piece->second.values.empty() ? nullptr : &piece->second;
}

QVariant BufferModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const std::uint64_t position = elementAt(index);
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    const Piece* piece = position < end_ ? pieceOf(position) : nullptr;
    if (!piece)
        return role == Qt::DisplayRole && position < end_ ? QString() : QVariant();
    const Field& field = type_.fields[hasFieldColumns() ? index.column() : field_];
    const std::size_t at = position % kPieceElements * type_.size;
    const auto spell = [&](const Bytes& bytes) {
        return qt(formatScalar(field.scalar, &bytes[at + field.offset]));
    };
    const bool isChanged = piece->before && hasChanged(field, &(*piece->before)[at], &piece->values[at]);
    if (role == Qt::DisplayRole)
        return spell(piece->values);
    if (role == Qt::ToolTipRole)
        return plainToolTip(
            qt(buffer_.name + "[" + std::to_string(position) + (type_.isScalar() ? "]" : "]." + field.name)) +
            " = " + spell(piece->values) +
            (isChanged ? tr(", was %1").arg(spell(*piece->before)) : QString()));
    if (role == Qt::BackgroundRole && isChanged) {
        QColor tint = colors().good;
        tint.setAlpha(40);
        return tint;
    }
    if (role == Qt::FontRole && isChanged) {
        QFont bold;
        bold.setBold(true);
        return bold;
    }
    return {};
}

QVariant BufferModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role != Qt::DisplayRole || section < 0)
        return {};
    if (matrixWidth_ > 0)
        return QString::number(section);
    if (orientation == Qt::Vertical)
        return QString::number(first_ + section * perRow());
    if (type_.isScalar())
        return QString("+%1").arg(section);
    return section < columnCount() ? qt(type_.fields[section].name) : QVariant();
}

}  // namespace kernellab
