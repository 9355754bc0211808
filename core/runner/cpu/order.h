#pragma once

#include "core/runner/protocol/work.h"

#include <numeric>
#include <random>

namespace kernellab::cpu {

/// Makes each choice that CUDA leaves open. The same setting always makes the same choices.
class OrderChooser {
public:
    /// Visits 0 to count - 1, each once, without keeping a list.
    struct Walk {
        std::uint64_t count = 1, first = 0, stride = 1;

        std::uint64_t operator[](std::uint64_t i) const {
            __extension__ using Wide = unsigned __int128;
            return first == 0 && stride == 1 ? i
                                             : static_cast<std::uint64_t>((Wide{stride} * i + first) % count);
        }
    };

    explicit OrderChooser(const Order& order)
        : kind_(order.kind), splitsNullStream_(order.splitsNullStream), random_(order.seed) {}

    Walk walk(std::uint64_t count) {
        if (kind_ != Order::Kind::Shuffle)
            return kind_ == Order::Kind::Forward ? Walk{count} : Walk{count, count - 1, count - 1};
        Walk shuffled{count, random_() % count, random_() % count};
        while (std::gcd(shuffled.stride, count) != 1)
            ++shuffled.stride;
        return shuffled;
    }

    /// Among grids that are ready, the lowest rank runs first.
    std::uint64_t rank(std::uint64_t serial) {
        return kind_ == Order::Kind::Forward ? serial : kind_ == Order::Kind::Reverse ? ~serial : random_();
    }

    /// Lanes take effect in the order of their number xor this.
    int laneFlip() {
        return kind_ == Order::Kind::Forward   ? 0
               : kind_ == Order::Kind::Reverse ? 31
                                               : static_cast<int>(random_() % 32);
    }

    /// Whether a child starts before its launch returns, instead of after its parent's grid.
    bool startsChildAtOnce() { return kind_ == Order::Kind::Shuffle && random_() % 3 == 0; }

    /// What shared and heap memory hold before they are written.
    std::uint8_t unwrittenByte() const { return kind_ == Order::Kind::Forward ? 0 : 0xCD; }

    bool splitsNullStream() const { return splitsNullStream_; }

private:
    Order::Kind kind_;
    bool splitsNullStream_;
    std::mt19937_64 random_;
};

}  // namespace kernellab::cpu
