#include "core/base/text/demangle.h"

#include "core/base/text/strings.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace kernellab {
namespace {

/// Where the brackets that close at the end of `text` open.
std::size_t openingBracket(std::string_view text, char open, char close) {
    int depth = 0;
    for (std::size_t at = text.size(); at-- > 0;) {
        depth += text[at] == close ? 1 : text[at] == open ? -1 : 0;
        if (depth == 0)
            return at;
    }
    return 0;
}

/// With -rdc, nvcc keeps what is static apart as __nv_static_LENGTH_FILE_SYMBOL.
std::string withoutStaticPrefix(const std::string& symbol) {
    constexpr std::string_view kPrefix = "__nv_static_";
    const std::string_view digits = symbol.starts_with(kPrefix) ? between(symbol, kPrefix, "_") : "";
    const std::size_t start = kPrefix.size() + digits.size() + parseInteger(digits).value_or(0) + 2;
    return !digits.empty() && start < symbol.size() ? symbol.substr(start) : symbol;
}

}  // namespace

std::string demangle(const std::string& symbol) {
    std::string name = withoutStaticPrefix(symbol);
    // The linker's clones end in `$1`.
    const std::string mangled = name.substr(0, name.find('$'));
    if (!mangled.starts_with("_Z"))
        return name;
    const std::unique_ptr<char, void (*)(void*)> text(
        abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
    return text ? text.get() : name;
}

FunctionName parseFunctionName(const std::string& symbol) {
    const std::string text = replaceAll(demangle(symbol), "(anonymous namespace)::", "");
    if (text == symbol || !text.ends_with(')'))
        return {text, {}, false};
    const std::size_t open = openingBracket(text, '(', ')');
    std::string name = text.substr(0, open);
    if (name.ends_with('>') &&
        !contains(name, "operator")) {  // A template's name starts with its return type.
        int depth = 0;
        std::size_t start = 0;
        for (std::size_t i = 0; i < name.size(); ++i) {
            depth += name[i] == '<' ? 1 : name[i] == '>' ? -1 : 0;
            start = name[i] == ' ' && depth == 0 ? i + 1 : start;
        }
        name.erase(0, start);
    }
    if (name.starts_with("_INTERNAL_"))  // How NVRTC keeps the static functions of two files apart.
        name.erase(0, name.find("::") + 2);
    return {name, splitArguments(std::string_view(text).substr(open + 1, text.size() - open - 2)), true};
}

std::string FunctionName::bareName() const {
    const std::string plain = name.ends_with('>') ? name.substr(0, openingBracket(name, '<', '>')) : name;
    return plain.substr(plain.rfind(':') + 1);
}

}  // namespace kernellab
