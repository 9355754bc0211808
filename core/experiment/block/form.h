#pragma once

#include "core/base/text/text_edits.h"
#include "core/experiment/block/block.h"

namespace kernellab {

/// A value of the block as a form shows it: text without its quotes, anything else as it is written.
/// Nothing for a table, or a value that runs over several lines.
std::optional<std::string> formText(const Setting& setting, std::string_view source);

/// The source with just that value replaced by what the user typed, so that comments and layout stay.
/// What is no number, flag or list gets quotes.
std::string withFormText(const Setting& setting, std::string_view source, std::string_view typed);
/// The same, as one of several edits.
void editFormText(const Setting& setting, std::string_view source, std::string_view typed, TextEdits& edits);

/// The keys that a table of the block may have and lacks. `path` leads to it from the root, without indices.
std::vector<std::string> missingKeys(const Setting& table, const std::vector<std::string>& path);

/// The source with one more key in `table`, which is a [section] or stands in braces on one line.
std::string withKeyAdded(const Setting& table, std::string_view source, std::string_view key,
                         std::string_view typed);

/// The source with these lines of TOML at the end of its block, which is made if there is none.
std::string withLinesAppended(std::string_view source, std::string_view toml);

/// Sets a key of a section such as "limits", adding whichever of the two the block lacks.
std::string withSectionValue(const Setting& root, std::string_view source, const std::string& section,
                             const std::string& key, std::string_view typed);

/// The source with one more [[loop.launch]], of those lines. The loop's own kernel becomes the first.
std::string withStepLaunchAdded(const Setting& loop, std::string_view source, std::string_view keys);

/// The source without a key and its value, or without a whole section.
std::string withoutSetting(const Setting& setting, std::string_view source);

}  // namespace kernellab
