#include "core/runner/protocol/schedule.h"

#include <algorithm>
#include <numeric>

namespace kernellab {

bool Until::holds(double value) const {
    if (test == "!=")
        return value != limit;
    return (test.starts_with('<') && value < limit) || (test.starts_with('>') && value > limit) ||
           (test.ends_with('=') && value == limit);
}

std::vector<int> Repetition::storagesOf(int buffer) const {
    for (std::vector<int> rotation : rotations) {
        if (const auto own = std::ranges::find(rotation, buffer); own != rotation.end()) {
            std::rotate(rotation.begin(), own, rotation.end());
            return rotation;
        }
    }
    return {buffer};
}

int Repetition::storageOf(int buffer, std::int64_t step) const {
    for (const std::vector<int>& rotation : rotations)
        if (const auto own = std::ranges::find(rotation, buffer); own != rotation.end())
            return rotation[(own - rotation.begin() + step) % std::ssize(rotation)];
    return buffer;
}

std::int64_t Repetition::period() const {
    std::int64_t common = 1;
    // A period beyond the last step is as good as any longer one.
    for (const std::vector<int>& rotation : rotations)
        common = common > steps ? common : std::lcm(common, std::ssize(rotation));
    return common;
}

}  // namespace kernellab
