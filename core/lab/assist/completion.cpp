#include "core/lab/assist/completion.h"

#include "core/base/data/value_type.h"
#include "core/base/text/strings.h"
#include "core/code/cpp/tokens.h"
#include "core/experiment/block/block.h"
#include "core/experiment/block/keys.h"

#include <re2/re2.h>

#include <algorithm>

namespace kernellab {
namespace {

/// Of `a[i].b->`, the names a and b. None if it starts with something else, such as a call.
std::vector<std::string> namesOfChain(std::string_view before) {
    const std::vector<Token> tokens = codeTokens(before.substr(before.rfind('\n') + 1));
    std::vector<std::string> names;
    for (auto at = tokens.rbegin(); at != tokens.rend() && (at->is(".") || at->is("->")); ++at) {
        for (int depth = 0; ++at != tokens.rend() && (depth > 0 || at->is("]"));)
            depth += at->is("]") ? 1 : at->is("[") ? -1 : 0;
        if (at == tokens.rend() || at->kind != Token::Kind::Word)
            return {};
        names.emplace(names.begin(), at->text);
    }
    return names;
}

/// `const ns::Body<float>` is a Body.
std::string bareTypeName(std::string_view type) {
    std::string name;
    for (const Token& token : codeTokens(type.substr(0, type.find('<'))))
        if (token.kind == Token::Kind::Word && !token.is("const") && !token.is("volatile") &&
            !token.text.ends_with("__"))
            name = token.text;
    return name;
}

std::vector<MemberName> membersOfType(std::string type, const std::vector<OutlineEntry>& outline) {
    constexpr int kMostAliases = 8;
    for (int step = 0; step < kMostAliases; ++step) {
        const std::string name = bareTypeName(type);
        const auto known = std::ranges::find_if(outline, [&name](const OutlineEntry& entry) {
            return entry.kind == "type" && entry.name == name &&
                   (!entry.members.empty() || bareTypeName(entry.type) != name);
        });
        if (known == outline.end())
            break;
        if (!known->members.empty())
            return known->members;
        type = known->type;
    }
    std::vector<MemberName> members;
    for (const Field& field : builtInType(bareTypeName(type)).value_or(ValueType()).fields)
        if (!field.name.empty())
            members.push_back({field.name, {}});
    return members;
}

std::string typeOfName(const std::string& name, const Location& where,
                       const std::vector<OutlineEntry>& outline) {
    std::string type = contains(" threadIdx blockIdx blockDim gridDim ", " " + name + " ") ? "dim3" : "";
    for (const OutlineEntry& entry : outline)
        if (entry.kind == "variable" && entry.name == name)
            type = entry.type;
    for (const OutlineEntry& entry : outline) {
        if (entry.where.file != where.file || where.line < entry.firstLine || where.line > entry.lastLine)
            continue;
        if (name == "this" && !entry.owner.empty())
            type = entry.owner;
        for (const LocalName& local : entry.locals)
            if (local.name == name && local.where.line <= where.line)
                type = local.baseType;
    }
    return type;
}

/// The settings seldom parse while one is being typed, so they are read line by line.
struct SettingsSoFar {
    std::string section;  // At the cursor.
    std::vector<std::string> buffers, params;
};

SettingsSoFar skimSettings(std::string_view text, const BlockExtent& block, std::size_t offset) {
    static const RE2 heading(R"(\s*\[+\s*(\w+)(?:\.(\w+))?\s*\]+.*)");
    static const RE2 entry(R"(\s*(?:(\w+)\.)?(\w+)\s*=.*)");
    SettingsSoFar settings;
    std::string section;
    for (const std::string_view line : split(text.substr(block.begin, block.end - block.begin), '\n')) {
        const std::string toml(line.substr(block.contentOf(line)));
        std::string table;
        std::string name;
        if (RE2::FullMatch(toml, heading, &table, &name)) {
            section = toLower(name.empty() ? table : table + "." + name);
            if (!name.empty() && section != "loop.launch")
                section = "buffer";
        } else if (RE2::FullMatch(toml, entry, &table, &name) && table.empty()) {
            table = section;
        }
        if (!name.empty() && (table == "buffers" || table == "variables" || table == "params"))
            (table == "params" ? settings.params : settings.buffers).push_back(name);
        if (line.data() <= text.data() + offset)
            settings.section = section;
    }
    return settings;
}

std::vector<std::string> wordsOf(std::string_view text) {
    const std::vector<std::string_view> words = split(text, ' ');
    return {words.begin(), words.end()};
}

}  // namespace

std::vector<std::string> membersAfter(std::string_view before, const SourceFile& source,
                                      const std::vector<OutlineEntry>& outline) {
    const std::vector<std::string> chain = namesOfChain(before);
    if (chain.empty())
        return {};
    const Location where{source.name, static_cast<int>(std::ranges::count(before, '\n')) + 1};
    std::vector<MemberName> members = membersOfType(typeOfName(chain[0], where, outline), outline);
    for (std::size_t step = 1; step < chain.size(); ++step) {
        const auto member = std::ranges::find(members, chain[step], &MemberName::name);
        members = member == members.end() ? std::vector<MemberName>() : membersOfType(member->type, outline);
    }
    std::vector<std::string> names;
    std::ranges::transform(members, std::back_inserter(names), &MemberName::name);
    return names;
}

std::vector<std::string> settingsAt(std::size_t offset, const SourceFile& source,
                                    const std::vector<OutlineEntry>& outline) {
    static const RE2 lastKey(R"((\w+)\s*=[^=]*$)");
    const std::string_view text = source.text;
    const std::optional<BlockExtent> block = findBlock(text);
    if (!block || offset <= block->begin || offset > block->end)
        return {};
    const std::size_t start = text.rfind('\n', offset - 1) + 1;
    const std::string_view line = text.substr(start, offset - start);
    const std::string typed(trim(line.substr(block->contentOf(line))));
    SettingsSoFar settings = skimSettings(text, *block, offset);
    std::string key;
    if (!RE2::PartialMatch(typed, lastKey, &key))
        return typed.starts_with('[')
                   ? wordsOf("params buffers variables setup launch loop variant check limits")
                   : keysOfSection(settings.section);
    if ((std::ranges::count(typed, '"') + std::ranges::count(typed, '\'')) % 2 == 0)
        return contains(typed, "{")
                   ? keysOfSection(settings.section == "buffers" ? "buffer" : settings.section)
                   : std::vector<std::string>();
    if (key == "type")
        return wordsOf(
            "float double int unsigned char half float2 float4 int2 int4 int64_t uint8_t uint64_t");
    if (key == "init")
        return wordsOf("zero index random");
    std::vector<std::string> names;
    for (const OutlineEntry& entry : outline)
        if (key == "kernel" && entry.kind == "kernel")
            names.push_back(entry.name);
    if (contains(" args swap zero outputs until buffer equals ", " " + key + " "))
        names = std::move(settings.buffers);
    if (!contains(" kernel swap zero outputs buffer ", " " + key + " "))
        names.insert(names.end(), settings.params.begin(), settings.params.end());
    return names;
}

}  // namespace kernellab
