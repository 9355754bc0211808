#pragma once

#include "core/experiment/block.h"

namespace kernellab {

/// A value of the block as a form shows it: text without its quotes, anything else as it is written.
/// Nothing for a table, or a value that runs over several lines.
std::optional<std::string> formText(const Setting& setting, std::string_view source);

/// The source with just that value replaced by what the user typed, so that comments and layout stay.
/// What is no number, flag or list gets quotes.
std::string withFormText(const Setting& setting, std::string_view source, std::string_view typed);

}  // namespace kernellab
