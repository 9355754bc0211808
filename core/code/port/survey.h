#pragma once

#include "core/code/cpp/includes.h"
#include "core/code/port/statements.h"

#include <deque>

namespace kernellab::port {

using Words = std::set<std::string_view>;

bool isWaitFunction(std::string_view word);

/// The device functions, macros and shared variables of a source and its headers. It points into their texts.
class Survey {
public:
    Survey(const SourceFile& source, const std::vector<Header>& headers);

    /// The words of the tokens and of the macros that they use.
    Words wordsOf(Tokens tokens) const;
    /// Those of the device functions that these words name, however deep.
    Words wordsCalledBy(const Words& words) const;

    /// Whether the name is that of a macro or a device function that waits, however deep.
    bool hidesWait(std::string_view name) const;
    bool isMacro(std::string_view name) const { return macros_.contains(name); }

    Tokens tokens;                    // Of the source.
    std::vector<Function> functions;  // Of the source.
    std::vector<Function> ofHeaders;
    Words sharedNames;

private:
    Tokens read(const std::string& text);

    std::deque<std::vector<Token>> storage_;
    std::multimap<std::string_view, std::vector<Token>> macros_;
};

}  // namespace kernellab::port
