#pragma once

#include "core/base/os/descriptor.h"

#include <optional>

namespace kernellab {

/// Lets a copy of this process go on in its place, so that its state is kept until the copy hands back.
class ProcessCopy {
public:
    /// The copy gets nothing, as does the original if there can be no copy. Else the original waits for what
    /// the copy hands back. If either ends in another way, so does the other.
    std::optional<std::string> goOnInCopy();

    bool isCopy() const { return static_cast<bool>(toOriginal_); }

    /// Ends this copy.
    [[noreturn]] void handBack(std::string_view message) const;

private:
    Descriptor toOriginal_;
};

}  // namespace kernellab
