#include "core/experiment/form.h"

#include "core/base/strings.h"

#include <toml++/toml.h>

namespace kernellab {
namespace {

/// The bytes of a value that stands on one line.
std::string_view writtenValue(const Setting& setting, std::string_view source) {
    std::size_t at = 0;
    for (int line = 1; line < setting.where.line && at < source.size(); ++line)
        at = std::min(source.find('\n', at), source.size() - 1) + 1;
    const auto skip = [&](int characters) {
        for (; characters > 0 && at < source.size(); --characters)
            while (++at < source.size() && (source[at] & 0xC0) == 0x80) {
            }
        return at;
    };
    const std::size_t begin = skip(setting.where.column - 1);
    return source.substr(begin, skip(setting.end.column - setting.where.column) - begin);
}

bool isTomlValue(std::string_view text) {
    try {
        const toml::table parsed = toml::parse("value = " + std::string(text));
        return !parsed["value"].is_date() && !contains(text, "#");
    } catch (const toml::parse_error&) {
        return false;
    }
}

}  // namespace

std::optional<std::string> formText(const Setting& setting, std::string_view source) {
    const bool isSectionList =
        !setting.items.empty() && writtenValue(setting, source).starts_with("[[" + setting.key);
    if (setting.kind == Setting::Kind::Table || setting.end.line != setting.where.line || isSectionList)
        return std::nullopt;
    return std::string(setting.kind == Setting::Kind::Text ? setting.text : writtenValue(setting, source));
}

std::string withFormText(const Setting& setting, std::string_view source, std::string_view typed) {
    const std::string text = replaceAll(replaceAll(trim(typed), "\r", " "), "\n", " ");
    const std::string_view old = writtenValue(setting, source);
    return std::string(source).replace(
        old.data() - source.data(), old.size(),
        isTomlValue(text) ? text : "\"" + replaceAll(replaceAll(text, "\\", "\\\\"), "\"", "\\\"") + "\"");
}

}  // namespace kernellab
