#pragma once

#include "core/compiler/program/program.h"
#include "core/experiment/compare/comparison.h"
#include "core/experiment/trace/trace.h"
#include "core/runner/protocol/debug.h"

#include <variant>

namespace kernellab {

/// A buffer that stays in the runner. Session::read fetches ranges of it.
struct BufferHandle {
    std::string name;
    ValueType type;
    std::uint64_t count = 0;
    int index = 0;
    std::string snapshot{};
    std::uint64_t load = 0;                      // The handle is good until the session's next load.
    std::string minus{};                         // A snapshot to subtract.
    std::shared_ptr<const BufferSpec> recipe{};  // How it started. Null if that is too large to hold twice.
    std::shared_ptr<std::map<std::string, Bytes>> copies{};  // By snapshot: see Session::keep.

    /// The type of what is read: a difference has a double for each field.
    ValueType shownType() const {
        ValueType shown = type;
        for (std::uint32_t i = 0; !minus.empty() && i < shown.fields.size(); ++i) {
            shown.fields[i] = {type.fields[i].name, Scalar::F64, i * 8};
            shown.size = i * 8 + 8;
        }
        return shown;
    }
};

struct BufferValues {
    BufferHandle buffer;
    Bytes bytes;
};

/// What every job tells, as far as it went.
struct Report {
    Findings findings{};  // Ready to show. Those of the build are not repeated here.
    std::optional<DeviceInfo> device{};
    StageReport load{}, run{};
    std::string printed{};                // Device printf.
    std::optional<std::int64_t> steps{};  // Where Run or Trace ran the loop.
    std::vector<BufferHandle> buffers{};
    std::vector<BufferValues> values{};  // Of the buffers that were asked for.

    bool ok() const { return !hasErrors(findings); }
};

struct RunReport : Report {
    std::shared_ptr<const Trace> trace{};  // If one was asked for.

    // Of the debugger.
    std::shared_ptr<const DebugNews> debug{};
    std::vector<int> traceIds{};  // By ThreadId::grid, after a whole run.

    // Of a program's main, whose standard output is in `printed`.
    bool isOfMain = false;
    std::string errorOutput{};
    std::optional<int> exitCode{};  // Nothing unless it came to its end.
    std::string recordedFile{};
};

struct CompareReport : Report {
    std::optional<Comparison> comparison{};
    std::optional<Comparison>
        recorded{};  // A GPU's times for the same experiment, where this device has none.
    std::vector<std::string>
        outputs{};  // The strategies whose buffers can be read, as snapshots of those names.
};

/// For code that takes any job.
using AnyReport = std::variant<RunReport, CompareReport>;

inline const Report& commonPart(const AnyReport& report) {
    return std::visit([](const Report& common) -> const Report& { return common; }, report);
}

/// Null unless the job was a trace that came to its end.
inline std::shared_ptr<const Trace> traceIn(const AnyReport& report) {
    const auto* run = std::get_if<RunReport>(&report);
    return run ? run->trace : nullptr;
}

}  // namespace kernellab
