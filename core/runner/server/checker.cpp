#include "core/runner/server/checker.h"

#include "core/base/text/strings.h"
#include "core/runner/server/outputs.h"

#include <fmt/core.h>

#include <cmath>

namespace kernellab {
namespace {

/// A long double holds every 64-bit integer, so sums and order are exact for them.
long double exactValue(Scalar scalar, const std::uint8_t* bytes) {
    const Number number = loadNumber(scalar, bytes);
    if (number.isReal)
        return number.real;
    return scalar == Scalar::U64 ? static_cast<long double>(static_cast<std::uint64_t>(number.integer))
                                 : static_cast<long double>(number.integer);
}

}  // namespace

Result<Findings> runCheck(const Workspace& workspace, const Check& check) {
    const BufferSpec& buffer = workspace.buffer(check.buffer);
    Findings findings;
    const auto complain = [&](const std::string& message) {
        findings.push_back(error("check-failed"_id, message, check.where));
    };
    if (check.equalsBuffer) {
        // A NaN passes only where the check itself spells one out.
        const Closeness closeness{.tolerance = check.tolerance,
                                  .nanEqualsNan = workspace.buffer(*check.equalsBuffer).internal};
        KL_ASSIGN(const auto mismatch,
                  compareBuffer(workspace, check.buffer, {*check.equalsBuffer, {}}, closeness));
        if (mismatch && mismatch->found == mismatch->expected)
            complain(fmt::format("{}[{}] is {}, and a NaN equals nothing, not even another.", buffer.name,
                                 mismatch->element, mismatch->found));
        else if (mismatch)
            complain(fmt::format("{}[{}] is {}, and should be {} ({} in all).", buffer.name,
                                 mismatch->element, mismatch->found, mismatch->expected,
                                 counted(mismatch->differing, "element differs", "elements differ")));
    }

    constexpr std::uint64_t kPiece = 1 << 18;
    const Scalar scalar = buffer.type.fields[0].scalar;
    long double sum = 0;
    long double previous = -INFINITY;
    bool inOrder = check.sorted;
    for (std::uint64_t first = 0; (inOrder || check.sum) && first < buffer.count; first += kPiece) {
        KL_ASSIGN(const Bytes bytes, workspace.read({check.buffer, {}, {first, kPiece}}));
        for (std::size_t at = 0; at < bytes.size(); at += buffer.type.size) {
            const long double value = exactValue(scalar, &bytes[at]);
            sum += value;
            if (inOrder && !(previous <= value)) {
                inOrder = false;
                complain(fmt::format("'{0}' is not sorted: {0}[{1}] is {2}{3}.", buffer.name,
                                     first + at / buffer.type.size, formatScalar(scalar, &bytes[at]),
                                     std::isnan(value) ? "" : ", below the element before it"));
            }
            previous = value;
        }
    }
    if (check.sum) {
        const long double wanted =
            check.sum->isReal ? check.sum->real : static_cast<long double>(check.sum->integer);
        if (!(std::abs(sum - wanted) <= check.tolerance * std::abs(wanted)))
            complain(fmt::format("'{}' adds up to {}, and should add up to {}.", buffer.name,
                                 static_cast<double>(sum), check.sum->text()));
    }
    return findings;
}

}  // namespace kernellab
