#pragma once

#include "core/experiment/compare/strategy_table.h"
#include "core/experiment/loop_code/launch_writer.h"

namespace kernellab {

/// The pieces of a loop that host and device code share. Each is text that can stand beside an operator.
class LoopTerms {
public:
    explicit LoopTerms(const Workload& work);

    std::string steps(CodeLanguage language) const;
    std::string every(CodeLanguage language) const;
    /// Whether `until` is tested after `step`. Empty if it always is.
    std::string isTested(CodeLanguage language) const;

    /// With `names`, only the rotations that hold one of those.
    void swap(CodeText& code, const std::optional<std::vector<int>>& names = std::nullopt) const;

    /// About so many steps, after which each name is back at its storage.
    std::int64_t wholePeriods(std::int64_t wanted) const;

    /// Whether `steps` and `every` are the same whatever the params.
    bool hasFixedTests() const;

    const Repetition& repeat;
    bool hasChores;
    bool changesEachStep;
    std::vector<int> smallZeros, largeZeros;

private:
    std::string setting(const char* key, const char* usual, CodeLanguage language) const;

    const Workload& work_;
};

}  // namespace kernellab
