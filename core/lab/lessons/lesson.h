#pragma once

#include "core/experiment/block/block.h"

namespace kernellab {

/// What one run of an answer must give. The settings are the lesson's own, with their places.
struct Expectation {
    std::vector<std::string> assignments{};  // NAME=VALUE for [params].
    std::optional<Setting> buffers{};
    std::optional<std::string> prints{};
    std::optional<std::int64_t> grids{};
    std::vector<std::string> launches{};  // "squares", or "squares<<<1, 4>>>".
};

struct LessonCheck {
    std::vector<Expectation> runs{};  // With the lesson's own params, and then its trials.
    std::string kernel{};
    bool compares = false;
    bool needsLoop = false;  // It compares loops, not launches.
    bool usesOwnSettings = false;
    std::optional<double> tolerance{};
    std::vector<std::string> hints{};
};

/// A folder with lesson.md, start.cu and perhaps solution.cu. docs/teaching.md has the format.
struct Lesson {
    std::string title{};
    std::string text{};  // Markdown.
    fs::path folder{};   // Empty for one that ships.
    /// Under the names of their tabs, in the lesson's folder, so that its headers and data lie beside them.
    SourceFile start{};
    std::optional<SourceFile> solution{};
    LessonCheck check{};
    Findings mistakes{};

    bool isBroken() const { return !mistakes.empty(); }
    /// start.cu under its own name, for findings in its run settings.
    SourceFile settings() const { return {(folder / "start.cu").string(), start.text}; }
};

/// Those that ship, then those of the user's folder and of KERNELLAB_LESSONS.
std::vector<Lesson> lessons();

/// The folder's own lesson, or else those of the folders in it.
std::vector<Lesson> lessonsIn(const fs::path& folder);

/// By its folder or its lesson.md, or by the number of one that ships.
Result<Lesson> findLesson(const std::string& name);

}  // namespace kernellab
