#include "core/runner/server/outputs.h"

#include <algorithm>
#include <cmath>

namespace kernellab {
namespace {

std::uint64_t elementsPerPiece(const ValueType& type) {
    return std::max<std::uint64_t>(1, (1 << 20) / type.size);
}

double relativeDifference(Scalar scalar, const std::uint8_t* a, const std::uint8_t* b, bool nanEqualsNan) {
    if (!isReal(scalar))
        return scalar == Scalar::Pointer || std::memcmp(a, b, sizeOf(scalar)) == 0 ? 0 : INFINITY;
    const double x = loadNumber(scalar, a).real;
    const double y = loadNumber(scalar, b).real;
    if (x == y || (nanEqualsNan && std::isnan(x) && std::isnan(y)))
        return 0;
    if (!std::isfinite(x) || !std::isfinite(y))
        return INFINITY;
    return std::abs(x - y) / std::max(std::abs(x), std::abs(y));
}

/// The largest among the fields. Padding and pointers are left out: neither is a result.
double relativeDifference(const ValueType& type, const std::uint8_t* a, const std::uint8_t* b,
                          bool nanEqualsNan) {
    double largest = 0;
    for (const Field& field : type.fields)
        largest = std::max(
            largest, relativeDifference(field.scalar, a + field.offset, b + field.offset, nanEqualsNan));
    return largest;
}

struct NonFiniteCensus {
    protocol::NonFinite nans{.isNan = true}, infinities{};
};

Result<NonFiniteCensus> countNonFinite(const Workspace& workspace, int index, const std::string& snapshot) {
    const BufferSpec& buffer = workspace.buffer(index);
    std::vector<Field> reals = buffer.type.fields;
    std::erase_if(reals, [](const Field& field) { return !isReal(field.scalar); });
    NonFiniteCensus census;
    const std::uint64_t piece = elementsPerPiece(buffer.type);
    for (std::uint64_t first = 0; !reals.empty() && first < buffer.count; first += piece) {
        KL_ASSIGN(const Bytes bytes, workspace.read({index, snapshot, {first, piece}}));
        for (std::size_t at = 0; at < bytes.size(); at += buffer.type.size) {
            for (const Field& field : reals) {
                const double value = loadNumber(field.scalar, &bytes[at + field.offset]).real;
                if (std::isfinite(value))
                    continue;
                protocol::NonFinite& kind = std::isnan(value) ? census.nans : census.infinities;
                kind.buffer = index;
                if (kind.count++ == 0)
                    kind.element = first + at / buffer.type.size;
            }
        }
    }
    return census;
}

Result<bool> inputsHold(const Workspace& workspace, bool nan) {
    for (int index = 0; index < workspace.bufferCount(); ++index) {
        const BufferSpec& buffer = workspace.buffer(index);
        if (workspace.addresses()[index] == 0 || (buffer.internal && buffer.variable.empty()))
            continue;
        KL_ASSIGN(const NonFiniteCensus census, countNonFinite(workspace, index, protocol::kInputs));
        if ((nan ? census.nans : census.infinities).count > 0)
            return true;
    }
    return false;
}

}  // namespace

Result<std::optional<protocol::Mismatch>> compareBuffer(const Workspace& workspace, int index,
                                                        protocol::Read other, const Closeness& closeness) {
    std::optional<protocol::Mismatch> mismatch;
    const BufferSpec& buffer = workspace.buffer(index);
    const ValueType& type = buffer.type;
    ElementRange& piece = other.range;
    for (piece = {0, elementsPerPiece(type)}; piece.first < buffer.count; piece.first += piece.count) {
        KL_ASSIGN(const Bytes expected, workspace.read(other));
        KL_ASSIGN(const Bytes found, workspace.read({index, {}, piece}));
        if (closeness.nanEqualsNan && found == expected)
            continue;
        for (std::size_t at = 0; at < found.size(); at += type.size) {
            const double difference =
                relativeDifference(type, &expected[at], &found[at], closeness.nanEqualsNan);
            if (std::isfinite(difference) && difference <= closeness.tolerance)
                continue;
            if (!mismatch)
                mismatch = {.buffer = index,
                            .element = piece.first + at / type.size,
                            .expected = formatValue(type, &expected[at]),
                            .found = formatValue(type, &found[at])};
            ++mismatch->differing;
            mismatch->largest = std::max(mismatch->largest, difference);
        }
    }
    return mismatch;
}

Result<std::vector<protocol::Mismatch>>
compareOutputs(const Workspace& workspace, const protocol::Outputs& outputs, const std::string& snapshot) {
    std::vector<protocol::Mismatch> mismatches;
    for (const int index : outputs.buffers) {
        if (!workspace.holds(snapshot, index))
            continue;
        KL_ASSIGN(auto mismatch, compareBuffer(workspace, index, {.buffer = index, .snapshot = snapshot},
                                               {.tolerance = outputs.tolerance}));
        if (mismatch)
            mismatches.push_back(std::move(*mismatch));
    }
    return mismatches;
}

Result<std::optional<protocol::NonFinite>> findNonFinite(const Workspace& workspace,
                                                         const protocol::Outputs& outputs) {
    std::optional<protocol::NonFinite> infinities;
    for (const int index : outputs.buffers) {
        if (workspace.addresses().at(index) == 0)
            continue;
        KL_ASSIGN(NonFiniteCensus census, countNonFinite(workspace, index, {}));
        if (census.nans.count > 0) {
            KL_ASSIGN(census.nans.wasInInputs, inputsHold(workspace, true));
            return census.nans;
        }
        if (census.infinities.count > 0 && !infinities)
            infinities = census.infinities;
    }
    KL_ASSIGN(const bool isExpected, infinities ? inputsHold(workspace, false) : true);
    return isExpected ? std::nullopt : infinities;
}

}  // namespace kernellab
