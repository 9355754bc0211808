#pragma once

#include "core/experiment/compare/generated_code.h"

// The statements of generated code that follow from the loop's settings. They stand where `loop` is a
// LabLoop.

namespace kernellab {

/// A launch's arguments as members of a struct.
struct ArgumentMember {
    std::string type;
    std::string name;
};

std::vector<ArgumentMember> membersOf(const CodeSubject& subject, int launch);

/// The member of LabLoop that points to a buffer.
std::string pointerMember(const CodeSubject& subject, int buffer);

/// Sets what is different about `launch` in `step`.
std::string changesInStep(const CodeSubject& subject, int launch);

/// Sets `is_over` if `until` holds after the step `ended`.
std::string untilTest(const CodeSubject& subject);

/// The reset, and the clearing of small buffers, for `step`.
std::string readyingForStep(const CodeSubject& subject);

/// What `thread`, among `threads`, clears of the large buffers for `step`.
std::string largeZeros(const CodeSubject& subject);

}  // namespace kernellab
