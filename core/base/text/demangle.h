#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernellab {

/// "_Z4walkPfi" as "walk(float*, int)". A name that is not mangled comes back as it is.
std::string demangle(const std::string& symbol);

struct FunctionName {
    std::string name;  // As a user writes it: "lab::sum<float, 64>", with no anonymous namespace.
    std::vector<std::string> parameterTypes;
    bool isMangled = false;  // If not, nothing is known of the parameters.

    /// "sum"
    std::string bareName() const;
};

FunctionName parseFunctionName(const std::string& symbol);

/// The name that a user knows a symbol by.
inline std::string shortName(const std::string& symbol) {
    return parseFunctionName(symbol).name;
}

}  // namespace kernellab
