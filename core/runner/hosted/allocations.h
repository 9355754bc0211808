#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace kernellab::hosted {

/// The memory that a program has made for its kernels.
class Allocations {
public:
    struct Entry {
        std::uint64_t address = 0;
        std::uint64_t size = 0;
        bool isOnDeviceOnly = false;
        std::string variable{};    // Its symbol, if it is one.
        std::uint64_t serial = 0;  // An address may come again.
    };

    void add(const void* address, std::uint64_t size, bool isOnDeviceOnly, std::string variable = {}) {
        if (const auto start = reinterpret_cast<std::uint64_t>(address); start != 0)
            entries_[start] = {start, size, isOnDeviceOnly, std::move(variable), ++serial_};
    }
    void remove(const void* address) { entries_.erase(reinterpret_cast<std::uint64_t>(address)); }
    void clear() { entries_.clear(); }

    const Entry* find(std::uint64_t address) const {
        auto after = entries_.upper_bound(address);
        if (after == entries_.begin())
            return nullptr;
        const Entry& entry = (--after)->second;
        return address - entry.address < entry.size ? &entry : nullptr;
    }

    const std::map<std::uint64_t, Entry>& all() const { return entries_; }

private:
    std::map<std::uint64_t, Entry> entries_;
    std::uint64_t serial_ = 0;
};

}  // namespace kernellab::hosted
