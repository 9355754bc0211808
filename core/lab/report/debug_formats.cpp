#include "core/lab/report/debug_formats.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"

#include <fmt/format.h>

namespace kernellab {
namespace {

Json variablesJson(const std::vector<DebugValue>& variables);

Json debugValueJson(const DebugValue& value) {
    switch (value.kind) {
    case DebugValue::Kind::Unknown: return {};
    case DebugValue::Kind::Pointer: return value.text;
    case DebugValue::Kind::Struct: return variablesJson(value.parts);
    case DebugValue::Kind::Array: return arrayOf(value.parts, debugValueJson);
    default: return Json::accept(value.number) ? Json::parse(value.number) : Json(value.number);
    }
}

Json variablesJson(const std::vector<DebugValue>& variables) {
    Json json = Json::object();
    for (const DebugValue& variable : variables)
        if (!variable.isGlobal)
            json[variable.name] = debugValueJson(variable);
    return json;
}

std::string headingOf(const Sighting& at, const RunReport& report) {
    const std::optional<int> id = traceIdOf(at, report);
    return fmt::format("{}:{}: {}{}", at.where.file, at.where.line, describeWho(at),
                       id ? fmt::format(", grid {}", *id) : "");
}

}  // namespace

std::optional<int> traceIdOf(const Sighting& sighting, const RunReport& report) {
    const int grid = sighting.thread.grid;
    return grid >= 0 && grid < std::ssize(report.traceIds) ? std::optional(report.traceIds[grid])
                                                           : std::nullopt;
}

std::string describeWho(const Sighting& sighting) {
    return sighting.kernel.empty()
               ? "a queued copy or fill"
               : fmt::format("thread {} of block {} of {}", describe(sighting.thread.thread),
                             describe(sighting.thread.block), shortName(sighting.kernel));
}

const BufferHandle& bufferOf(const WatchedWrite& write, const RunReport& report) {
    return *std::ranges::find(report.buffers, write.watch.buffer, &BufferHandle::index);
}

std::string describeChange(const WatchedWrite& write, const RunReport& report) {
    const ValueType& type = bufferOf(write, report).type;
    return formatValue(type, write.before.data()) + " → " + formatValue(type, write.after.data());
}

std::string describe(const LineCount& count) {
    const auto each = [](std::uint64_t total, std::uint64_t times) {
        return static_cast<double>(total) / static_cast<double>(times);
    };
    return fmt::format(
        "×{}, lanes {:.3g}{}", withCommas(count.executions), each(count.lanes, count.executions),
        count.requests > 0 ? fmt::format(", sectors {:.3g}", each(count.sectors, count.requests)) : "");
}

Json sightingJson(const Sighting& sighting, const RunReport& report) {
    const bool isThread = !sighting.kernel.empty();
    return {{"kernel", isThread ? Json(shortName(sighting.kernel)) : Json()},
            {"grid", orNull(traceIdOf(sighting, report))},
            {"block", isThread ? Json(sighting.thread.block) : Json()},
            {"thread", isThread ? Json(sighting.thread.thread) : Json()},
            {"file", sighting.where.file},
            {"line", sighting.where.line}};
}

Json stopsJson(const RunReport& report) {
    return arrayOf(report.debug->stops, [&](const DebugStop& stop) {
        Json json = sightingJson(stop.at, report);
        json["locals"] = variablesJson(stop.frames.at(0).variables);
        return json;
    });
}

std::string debugAsText(const RunReport& report) {
    std::string text;
    const auto addStop = [&](const DebugStop& stop, const char* why) {
        text += headingOf(stop.at, report) + why + "\n";
        for (const DebugValue& variable :
             stop.frames.empty() ? std::vector<DebugValue>() : stop.frames[0].variables)
            text += fmt::format("  {} = {}\n", variable.name, variable.text);
    };
    for (const DebugStop& stop : report.debug->stops)
        addStop(stop, "");
    for (const WatchedWrite& write : report.debug->writes)
        text += fmt::format("{} writes {}[{}]: {}\n", headingOf(write.at, report),
                            bufferOf(write, report).name, write.watch.element, describeChange(write, report));
    for (const LineCount& count : report.debug->counts)
        if (count.executions > 0)
            text += fmt::format("{}: {}\n", describe(count.where), describe(count));
    if (report.debug->pause)
        addStop(*report.debug->pause, ", where the run ended");
    return text + fmt::format("{} and {}.\n", counted(report.debug->stops.size(), "stop"),
                              counted(report.debug->writes.size(), "watched write"));
}

}  // namespace kernellab
