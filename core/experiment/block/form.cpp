#include "core/experiment/block/form.h"

#include "core/base/text/line_map.h"
#include "core/base/text/strings.h"
#include "core/experiment/block/block.h"
#include "core/experiment/block/keys.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>

namespace kernellab {
namespace {

std::string_view writtenValue(const Setting& setting, std::string_view source) {
    const LineMap map(source);
    const std::size_t begin = map.offsetOf(setting.where);
    return source.substr(begin, std::max(begin, map.offsetOf(setting.end)) - begin);
}

bool isTomlValue(std::string_view text) {
    try {
        const toml::table parsed = toml::parse("value = " + std::string(text));
        return !parsed["value"].is_date() && !contains(text, "#");
    } catch (const toml::parse_error&) {
        return false;
    }
}

std::string asTomlValue(std::string_view typed) {
    const std::string text = replaceAll(replaceAll(trim(typed), "\r", " "), "\n", " ");
    return isTomlValue(text) ? text : "\"" + replaceAll(replaceAll(text, "\\", "\\\\"), "\"", "\\\"") + "\"";
}

/// toml++ ends a section where its heading does.
int lastLineOf(const Setting& setting) {
    int last = setting.end.line;
    for (const Setting& item : setting.items)
        last = std::max(last, lastLineOf(item));
    return last;
}

/// Such as [[loop.launch]], whose tables have headings of their own.
bool isSectionList(const Setting& setting, std::string_view source) {
    return setting.kind == Setting::Kind::Array && !setting.items.empty() &&
           setting.items[0].kind == Setting::Kind::Table &&
           writtenValue(setting.items[0], source).starts_with("[[");
}

/// A key below that line would belong to another section.
int lastLineOfOwnKeys(const Setting& section, std::string_view source) {
    int last = section.end.line;
    for (const Setting& item : section.items)
        if (!isSectionList(item, source))
            last = std::max(last, lastLineOf(item));
    return last;
}

std::string withCommentLines(std::string_view source, std::size_t at, std::string_view toml) {
    const std::string_view mark = findBlock(source).value_or(BlockExtent()).mark;
    std::string lines;
    for (const std::string_view line : split(toml, '\n'))
        lines += fmt::format("{}{}{}{}", mark, line.empty() || mark.empty() ? "" : " ", line,
                             contains(source, "\r\n") ? "\r\n" : "\n");
    return TextEdits().insert(at, lines).appliedTo(source);
}

}  // namespace

std::optional<std::string> formText(const Setting& setting, std::string_view source) {
    if (setting.kind == Setting::Kind::Table || setting.end.line != setting.where.line ||
        isSectionList(setting, source))
        return std::nullopt;
    return std::string(setting.kind == Setting::Kind::Text ? setting.text : writtenValue(setting, source));
}

void editFormText(const Setting& setting, std::string_view source, std::string_view typed, TextEdits& edits) {
    const std::string_view old = writtenValue(setting, source);
    const std::size_t begin = old.data() - source.data();
    edits.replace(begin, begin + old.size(), asTomlValue(typed));
}

std::string withFormText(const Setting& setting, std::string_view source, std::string_view typed) {
    TextEdits edits;
    editFormText(setting, source, typed, edits);
    return edits.appliedTo(source);
}

std::vector<std::string> missingKeys(const Setting& table, const std::vector<std::string>& path) {
    if (path.empty() || table.kind != Setting::Kind::Table)
        return {};
    const bool isBuffer = path.size() == 2 && toLower(path[0]) == "buffers";
    std::vector<std::string> missing = keysOfSection(isBuffer ? "buffer" : toLower(join(path, ".")));
    // A loop with a list of launches has no kernel of its own.
    const std::vector<std::string> barred =
        table.find("launch") ? keysOfSection("launch") : std::vector<std::string>();
    std::erase_if(missing, [&](const std::string& key) {
        return table.find(key) || std::ranges::count(barred, key) > 0;
    });
    return missing;
}

std::string withKeyAdded(const Setting& table, std::string_view source, std::string_view key,
                         std::string_view typed) {
    const std::string entry = fmt::format("{} = {}", key, asTomlValue(typed));
    const std::string_view written = writtenValue(table, source);
    if (!written.starts_with('{'))
        return withCommentLines(source, LineMap(source).startOf(lastLineOfOwnKeys(table, source) + 1), entry);
    const std::size_t afterLast = written.find_last_not_of(" \t", written.size() - 2) + 1;
    return TextEdits()
        .insert(written.data() - source.data() + afterLast, (table.items.empty() ? " " : ", ") + entry)
        .appliedTo(source);
}

std::string withLinesAppended(std::string_view source, std::string_view toml) {
    const auto block = findBlock(source);
    if (!block)
        return withCommentLines(source, 0, fmt::format("/// kernellab\n{}\n///", toml));
    return withCommentLines(source, source.rfind('\n', block->end - 1) + 1, fmt::format("\n{}", toml));
}

std::string withSectionValue(const Setting& root, std::string_view source, const std::string& section,
                             const std::string& key, std::string_view typed) {
    if (section.empty() && !root.find(key)) {
        // Above the first heading, where the keys of the whole file stand.
        const std::size_t top = source.find('\n', source.find(kBlockOpening)) + 1;
        return std::string(source).insert(top, fmt::format("// {} = {}\n", key, asTomlValue(typed)));
    }
    const Setting* table = section.empty() ? &root : root.find(section);
    if (!table)
        return withLinesAppended(source, fmt::format("[{}]\n{} = {}", section, key, asTomlValue(typed)));
    const Setting* value = table->find(key);
    return value ? withFormText(*value, source, typed) : withKeyAdded(*table, source, key, typed);
}

std::string withStepLaunchAdded(const Setting& loop, std::string_view source, std::string_view keys) {
    std::vector<std::string> moved;
    TextEdits edits;
    const LineMap map(source);
    for (const std::string& key : keysOfSection("launch")) {
        const Setting* own = loop.find(key);
        if (!own || writtenValue(loop, source).starts_with('{'))
            continue;
        const std::size_t begin = map.startOf(own->keyWhere.line);
        const std::size_t end = map.startOf(lastLineOf(*own) + 1);
        moved.emplace_back(source.substr(begin, end - begin));
        edits.erase(begin, end);
    }
    std::string text = edits.appliedTo(source);
    if (!moved.empty()) {
        text = withLinesAppended(text, "[[loop.launch]]");
        text.insert(text.rfind('\n', findBlock(text)->end - 1) + 1, join(moved, ""));
    }
    return withLinesAppended(text, fmt::format("[[loop.launch]]\n{}", keys));
}

std::string withoutSetting(const Setting& setting, std::string_view source) {
    const LineMap map(source);
    const std::size_t lineStart = map.startOf(setting.where.line);
    const std::size_t key = map.offsetOf(setting.keyWhere);
    const bool sharesItsLine = contains(source.substr(lineStart, key - lineStart), "=");
    if (!sharesItsLine)
        return TextEdits().erase(lineStart, map.startOf(lastLineOf(setting) + 1)).appliedTo(source);

    // Within braces or brackets it takes one comma with it.
    std::size_t begin = key;
    std::size_t end = map.offsetOf(setting.end);
    const std::size_t before = source.find_last_not_of(" \t", key - 1);
    const std::size_t after = source.find_first_not_of(" \t", end);
    if (source[before] == ',')
        begin = before;
    else if (source[after] == ',')
        end = source.find_first_not_of(" \t", after + 1);
    return TextEdits().erase(begin, end).appliedTo(source);
}

}  // namespace kernellab
