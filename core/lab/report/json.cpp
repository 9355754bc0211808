#include "core/lab/report/json.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/experiment/compare/json_parts.h"
#include "core/experiment/trace/summary.h"
#include "core/lab/report/debug_formats.h"
#include "core/lab/report/trace_formats.h"
#include <fmt/core.h>

namespace kernellab {
namespace {

Json positiveOrNull(int number) {
    return number > 0 ? Json(number) : Json();
}

Json findingJson(const Finding& finding) {
    const auto file = [](const Location& where) { return where.file.empty() ? Json() : Json(where.file); };
    return {{"id", finding.id.text()},
            {"severity", nameOf(finding.severity)},
            {"file", file(finding.where)},
            {"line", positiveOrNull(finding.where.line)},
            {"column", positiveOrNull(finding.where.column)},
            {"message", finding.message},
            {"fix", finding.fix},
            {"quick_fix", finding.remedy ? Json(finding.remedy->label) : Json()},
            {"related", arrayOf(finding.related, [&file](const Related& related) {
                 return Json{{"file", file(related.where)},
                             {"line", positiveOrNull(related.where.line)},
                             {"message", related.message}};
             })}};
}

Json symbolJson(const Symbol& symbol) {
    return {{"name", symbol.name},
            {"demangled", symbol.demangled},
            {"kind", nameOf(symbol.kind)},
            {"before_link", nameOf(symbol.beforeLink)},
            {"after_link", nameOf(symbol.afterLink)},
            {"size", orNull(symbol.size)},
            {"registers", orNull(symbol.resources.registers)},
            {"stack_bytes", symbol.resources.stackIsUnbounded ? Json() : orNull(symbol.resources.stackBytes)},
            {"shared_bytes", orNull(symbol.resources.sharedBytes)},
            {"spill_bytes", orNull(symbol.resources.spillBytes)},
            {"parameters", arrayOf(symbol.parameters,
                                   [](const Parameter& parameter) {
                                       return Json{{"name", parameter.name},
                                                   {"type", parameter.type},
                                                   {"offset", parameter.offset},
                                                   {"size", parameter.size}};
                                   })},
            {"host_launchable", symbol.hostCanLaunch()},
            {"launches", symbol.launches}};
}

Json elementJson(const ValueType& type, const std::uint8_t* element) {
    Json fields = type.isStruct ? Json::object() : Json::array();
    for (const Field& field : type.fields) {
        const Number number = loadNumber(field.scalar, element + field.offset);
        Json value = field.scalar == Scalar::U64 ? Json(static_cast<std::uint64_t>(number.integer))
                                                 : numberJson(number);
        if (type.isScalar())
            return value;
        (type.isStruct ? fields[field.name] : fields.emplace_back()) = std::move(value);
    }
    return fields;
}

Json commonJson(const Answer& answer) {
    Json json{{"ok", !hasErrors(answer.findings)}, {"findings", arrayOf(answer.findings, findingJson)}};
    // Scripts know a run that cannot end by this id.
    for (Finding finding : answer.findings)
        if (std::exchange(finding.id, "run-timeout"_id) == "endless-wait"_id)
            json["findings"].push_back(findingJson(finding));
    if (answer.build)
        json["cuda"] = cudaVersionOf(*answer.build);
    if (answer.build && !answer.build->proposal.empty())
        json["proposal"] = answer.build->proposal;
    return json;
}

void addTrace(Json& json, const Trace* trace) {
    Json& launches = json["launches"] = Json::array();
    if (!trace)
        return;
    for (int index = 0; index < std::ssize(trace->grids); ++index)
        launches.push_back(launchJson(*trace, index));
    const TraceSummary summary = summarize(*trace);
    json["summary"] = {{"grids", summary.grids},
                       {"failed", summary.failed},
                       {"dropped", trace->dropped},
                       {"depth", summary.depth},
                       {"median_threads", summary.medianThreads},
                       {"waiting_share", orNull(summary.waitingShare)},
                       {"timer_step_ns", trace->hasTimes ? Json(trace->timerStepNs) : Json()},
                       {"text", describeTrace(*trace)}};
}

Json reportJson(const Answer& answer, const Report& report) {
    Json json = commonJson(answer);
    json["device"] = report.device ? deviceJson(*report.device) : Json();
    json["stdout"] = report.printed;
    json["run_ms"] = orNull(report.run.ms);
    if (report.steps)
        json["steps"] = *report.steps;
    json["buffers"] = Json::object();
    for (const BufferValues& values : report.values) {
        Json& elements = json["buffers"][values.buffer.name] = Json::array();
        for (std::size_t at = 0; at < values.bytes.size(); at += values.buffer.type.size)
            elements.push_back(elementJson(values.buffer.type, &values.bytes[at]));
    }
    return json;
}

Json changeJson(const Versus::Change& change) {
    const auto figures = [](const Versus::Figures& side) {
        return Json{{"registers", orNull(side.registers)},
                    {"stack_bytes", orNull(side.stackBytes)},
                    {"spill_bytes", orNull(side.spillBytes)},
                    {"instructions", orNull(side.instructions)}};
    };
    return {{"function", change.function}, {"left", figures(change.left)}, {"right", figures(change.right)}};
}

}  // namespace

std::string toJson(const Answer& answer) {
    return dumpJson(commonJson(answer));
}

std::string toJson(const BuildAnswer& answer) {
    Json json = commonJson(answer);
    json["compiler"] = answer.build && answer.build->program->isFromNvcc() ? "nvcc" : "nvrtc";
    json["symbols"] = Json::array();
    if (!answer.build)
        return dumpJson(json);
    json["arch"] = answer.build->arch.name();
    for (const Symbol& symbol : answer.build->program->symbols)
        if (answer.allSymbols || !symbol.isInternal)
            json["symbols"].push_back(symbolJson(symbol));
    if (answer.emitted && answer.emitted->kind != "symbols")
        json[answer.emitted->kind] = answer.emitted->text;
    return dumpJson(json);
}

std::string toJson(const DiffAnswer& answer) {
    Json json = commonJson(answer);
    if (answer.versus)
        json["changes"] = arrayOf(answer.versus->changes, changeJson);
    return dumpJson(json);
}

std::string toJson(const FixAnswer& answer) {
    Json json = commonJson(answer);
    json["diff"] = answer.diff;
    return dumpJson(json);
}

std::string toJson(const RunAnswer& answer) {
    return dumpJson(reportJson(answer, answer.report));
}

std::string toJson(const TraceAnswer& answer) {
    Json json = reportJson(answer, answer.report);
    addTrace(json, answer.report.trace.get());
    return dumpJson(json);
}

std::string toJson(const DebugAnswer& answer) {
    const RunReport& report = answer.report;
    Json json = reportJson(answer, report);
    json["stops"] = json["writes"] = json["lines"] = Json::array();
    if (!report.debug)
        return dumpJson(json);
    json["stops"] = stopsJson(report);
    json["writes"] = arrayOf(report.debug->writes, [&](const WatchedWrite& write) {
        const BufferHandle& buffer = bufferOf(write, report);
        Json one = sightingJson(write.at, report);
        one.update({{"buffer", buffer.name},
                    {"index", write.watch.element},
                    {"old", elementJson(buffer.type, write.before.data())},
                    {"new", elementJson(buffer.type, write.after.data())}});
        return one;
    });
    json["lines"] = arrayOf(report.debug->counts, [](const LineCount& count) {
        return Json{{"file", count.where.file},       {"line", count.where.line},
                    {"executions", count.executions}, {"lanes", count.lanes},
                    {"requests", count.requests},     {"sectors", count.sectors}};
    });
    return dumpJson(json);
}

std::string toJson(const ExecAnswer& answer) {
    const RunReport& report = answer.report;
    Json json = commonJson(answer);
    json["device"] = report.device ? deviceJson(*report.device) : Json();
    json["stdout"] = report.printed;
    json["stderr"] = report.errorOutput;
    json["exit_code"] = orNull(report.exitCode);
    if (report.trace)
        addTrace(json, report.trace.get());
    return dumpJson(json);
}

std::string toJson(const CompareAnswer& answer) {
    Json json = reportJson(answer, answer.report);
    const std::optional<Comparison>& comparison = answer.report.comparison;
    json["rows"] = comparison ? arrayOf(comparison->rows, rowJson) : Json::array();
    json["kernels"] = comparison ? Json(comparison->kernels) : Json::array();
    json["verdict"] = comparison ? Json(verdict(*comparison)) : Json();
    if (const auto& recorded = answer.report.recorded; recorded && !recorded->isOfOriginal)
        json["recorded"] = {{"device", deviceJson(recorded->device)},
                            {"date", recorded->date},
                            {"rows", arrayOf(recorded->rows, rowJson)},
                            {"verdict", verdict(*recorded)}};
    return dumpJson(json);
}

std::string toJson(const GradeAnswer& answer) {
    Json json = commonJson(answer);
    json["grades"] = arrayOf(answer.grades, [](const Grade& grade) {
        return Json{{"file", grade.file}, {"passed", grade.reasons.empty()}, {"reasons", grade.reasons}};
    });
    return dumpJson(json);
}

std::string toJson(const ExplainAnswer& answer) {
    Json json = commonJson(answer);
    if (const auto& explanation = answer.explanation) {
        json["findings"] = arrayOf(explanation->findings, findingJson);
        json["ecosystem"] = explanation->ecosystem.empty() ? Json() : Json(explanation->ecosystem);
    }
    return dumpJson(json);
}

std::string toJson(const InspectAnswer& answer) {
    Json json = commonJson(answer);
    static const Inspection kNone;
    const Inspection& binary = answer.binary ? *answer.binary : kNone;
    json["format"] = answer.binary ? Json(binary.format) : Json();
    json["images"] = arrayOf(binary.images, [](const Inspection::Image& image) {
        return Json{{"kind", nameOf(image.stored.kind)}, {"arch", image.stored.arch.name()},
                    {"linked", image.isLinked},          {"kernels", image.kernels},
                    {"bytes", image.stored.bytes},       {"module", image.stored.module},
                    {"member", image.stored.member}};
    });
    json["symbols"] = arrayOf(binary.symbols, [](const BinarySymbol& symbol) {
        return Json{
            {"name", symbol.name}, {"demangled", demangle(symbol.name)}, {"kind", nameOf(symbol.kind)}};
    });
    if (const auto& prediction = answer.prediction)
        json["prediction"] = {{"load", prediction->load},
                              {"lookup", prediction->lookUp.empty() ? Json() : Json(prediction->lookUp)},
                              {"arch", Arch{prediction->assumed.gpuSm}.name()},
                              {"driver", fmt::format("{:.1f}", prediction->assumed.driverVersion / 10.0)}};
    if (answer.emitted)
        json[answer.emitted->kind] = answer.emitted->text;
    return dumpJson(json);
}

std::string toJson(const DevicesAnswer& answer) {
    Json json = commonJson(answer);
    if (!answer.toolkit)
        return dumpJson(json);
    json["toolkit"] = arrayOf(answer.toolkit->parts(), [](const ToolkitPart* part) {
        return Json{{"name", part->name},
                    {"found", !part->path.empty()},
                    {"path", part->path.empty() ? Json() : Json(part->path.string())}};
    });
    json["toolkits"] = arrayOf(cudaMajors(), [](int cuda) {
        const Toolkit& toolkit = installedToolkit(cuda);
        return Json{{"version", toolkit.release.version.text()},
                    {"found", toolkit.hasEssentials()},
                    {"archs", arrayOf(toolkit.release.sms, [](int sm) { return Json(Arch{sm}.name()); })}};
    });
    json["nvrtc_version"] = answer.nvrtcVersion;
    json["archs"] = arrayOf(answer.sms, [](int sm) {
        return Json{{"name", Arch{sm}.name()}, {"gpus", gpuNames(sm)}};
    });
    json["devices"] = arrayOf(answer.devices, deviceJson);
    return dumpJson(json);
}

}  // namespace kernellab
