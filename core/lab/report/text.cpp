#include "core/lab/report/text.h"

#include "core/base/causes/causes.h"
#include "core/base/text/strings.h"
#include "core/base/text/utf8.h"
#include "core/lab/report/debug_formats.h"
#include "core/lab/report/tables.h"
#include "core/lab/report/trace_formats.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

std::string excerpt(const Build& build, const Location& where) {
    constexpr std::size_t kLongestLine = 200;
    for (const auto* sources : {&build.request.sources, &build.program->sources}) {
        for (const SourceFile& source : *sources) {
            if (source.name != where.file || where.line < 1)
                continue;
            const auto lines = split(source.text, '\n');
            if (where.line > std::ssize(lines) || lines[where.line - 1].size() > kLongestLine)
                return {};
            return fmt::format("  {}\n", replaceAll(lines[where.line - 1], "\t", " ")) +
                   (where.column > 0 ? fmt::format("  {:>{}}\n", '^', where.column) : "");
        }
    }
    return {};
}

std::string describeDevice(const DeviceInfo& device) {
    if (device.kind == DeviceKind::Cpu)
        return device.name;
    return fmt::format("{} ({}, {}, driver {})", device.name, Arch{device.sm}.name(),
                       describeBytes(device.memoryBytes), device.driver);
}

std::string printedText(const Report& report) {
    return report.printed.empty() || report.printed.ends_with('\n') ? report.printed : report.printed + '\n';
}

std::string valuesText(const Report& report) {
    std::string text;
    for (const BufferValues& values : report.values) {
        std::vector<std::string> elements;
        for (std::size_t at = 0; at < values.bytes.size(); at += values.buffer.type.size)
            elements.push_back(formatValue(values.buffer.type, &values.bytes[at]));
        text += fmt::format("{} = [{}]\n", values.buffer.name, join(elements, ", "));
    }
    return text;
}

std::string comparisonText(const Comparison& comparison) {
    const std::string kernelTimes = describeKernelTimes(comparison);
    return fmt::format("{}\n{}\n\n{}\n{}{}\n",
                       comparison.isRecorded ? provenance(comparison) : describeDevice(comparison.device),
                       describeWork(comparison), comparisonTable(comparison).text(),
                       kernelTimes.empty() ? "" : kernelTimes + ".\n", verdict(comparison));
}

std::string versusText(const Versus& versus) {
    std::string text = changeTable(versus).text() + "\n";
    for (const Versus::Line& line : versus.lines)
        text += fmt::format("{:<58} {} {}\n", replaceAll(line.left, "\t", "  "), line.differs ? '|' : ' ',
                            replaceAll(line.right, "\t", "  "));
    return text;
}

std::string binaryText(const Inspection& binary, const std::optional<Prediction>& prediction) {
    std::string text = fmt::format("{}: {} with {}\n\n{}\n", binary.name, binary.format,
                                   counted(binary.images.size(), "image"), imageTable(binary).text());
    // A line each, since one long name would pad a table of thousands.
    for (const BinarySymbol& symbol : binary.symbols)
        text += fmt::format("{:<10} {}\n", nameOf(symbol.kind), symbol.name);
    return printable(prediction ? text + "\n" + describe(*prediction) + "\n" : text);
}

}  // namespace

std::string symbolsAsText(const std::vector<Symbol>& symbols, bool all) {
    std::vector<Symbol> shown;
    std::ranges::copy_if(symbols, std::back_inserter(shown),
                         [all](const Symbol& symbol) { return all || !symbol.isInternal; });
    return symbolTable(shown).text();
}

std::string findingsAsText(const Findings& findings, const Build* build) {
    std::string text;
    for (const Finding& finding : withEachFaultOnce(findings)) {
        const std::string place = describe(finding.where);
        text += fmt::format("{}: {}: {} [{}]\n", place.empty() ? "kernellab" : place,
                            nameOf(finding.severity), finding.message, finding.id.text());
        if (build)
            text += excerpt(*build, finding.where);
        for (const Related& related : finding.related)
            text += fmt::format("  {}: {}\n", describe(related.where), related.message);
        if (!finding.fix.empty())
            text += fmt::format("  fix: {}\n", replaceAll(finding.fix, "\n", "\n  "));
    }
    return printable(text);
}

std::string toText(const Answer& /*answer*/) {
    return {};
}

std::string toText(const BuildAnswer& answer) {
    if (answer.emitted)
        return answer.emitted->text;
    if (!answer.build || hasErrors(answer.findings))
        return {};
    return fmt::format("Built for {} with CUDA {}.\n{}", answer.build->arch.name(),
                       cudaVersionOf(*answer.build),
                       symbolsAsText(answer.build->program->symbols, answer.allSymbols));
}

std::string toText(const DiffAnswer& answer) {
    return answer.versus ? versusText(*answer.versus) : "";
}

std::string toText(const FixAnswer& answer) {
    return printable(answer.diff);
}

std::string toText(const ExportAnswer& answer) {
    return hasErrors(answer.findings) ? "" : "Exported. The folder's README says how to build and run it.\n";
}

std::string toText(const DebugAnswer& answer) {
    const RunReport& report = answer.report;
    const bool hasListed =
        report.debug && (report.debug->pause || report.run.state != StageReport::State::NotReached);
    return printedText(report) + (hasListed ? debugAsText(report) : "") + valuesText(report);
}

std::string toText(const RunAnswer& answer) {
    const RunReport& report = answer.report;
    std::string text = printedText(report);
    if (report.trace)
        text += traceAsText(*report.trace);
    text += valuesText(report);
    if (report.device && !hasErrors(answer.findings))
        text += fmt::format("Ran {}on the {}{}{}.\n",
                            report.steps ? counted(*report.steps, "step") + " " : "", report.device->name,
                            report.run.ms ? fmt::format(" in {:.3f} ms", *report.run.ms) : "",
                            answer.build && answer.build->cuda != cudaMajors().front()
                                ? ", built with CUDA " + cudaVersionOf(*answer.build)
                                : "");
    return text;
}

std::string toText(const ExecAnswer& answer) {
    const RunReport& report = answer.report;
    std::string text = report.trace ? "\n" + traceAsText(*report.trace) : "";
    if (!report.recordedFile.empty())
        text += fmt::format("Recorded in {}.\n", report.recordedFile);
    return text;
}

std::string toText(const CompareAnswer& answer) {
    const CompareReport& report = answer.report;
    std::string text = printedText(report);
    if (report.comparison)
        text += comparisonText(*report.comparison);
    if (report.recorded && !report.recorded->isOfOriginal)
        text += "\n" + comparisonText(*report.recorded);
    return text + valuesText(report);
}

std::string toText(const GradeAnswer& answer) {
    std::string text;
    for (const Grade& grade : answer.grades) {
        text += fmt::format("{}  {}\n", grade.reasons.empty() ? "pass" : "FAIL",
                            replaceAll(grade.file, "\n", " "));
        for (const std::string& reason : grade.reasons)
            text += fmt::format("        {}\n", replaceAll(reason, "\n", " "));
    }
    return printable(text);
}

std::string toText(const ExplainAnswer& answer) {
    return answer.explanation ? findingsAsText(answer.explanation->findings, nullptr) : "";
}

std::string toText(const InspectAnswer& answer) {
    if (answer.emitted)
        return answer.emitted->text;
    return answer.binary ? binaryText(*answer.binary, answer.prediction) +
                               (answer.originOfGpu.empty() ? "" : answer.originOfGpu + "\n")
                         : "";
}

std::string toText(const DevicesAnswer& answer) {
    if (!answer.toolkit)
        return {};
    Table parts{{{"Part", ""}, {"Where", ""}}};
    for (const ToolkitPart* part : answer.toolkit->parts())
        parts.rows.push_back({part->name, part->path.empty() ? "missing" : part->path.string()});
    std::string text = parts.text();
    if (!answer.sms.empty()) {
        text += fmt::format("\nNVRTC {} builds for:\n", answer.nvrtcVersion);
        for (const int sm : answer.sms)
            text += fmt::format("  {:<7} {}\n", Arch{sm}.name(), gpuNames(sm));
    }
    for (const int cuda : cudaMajors()) {
        const Toolkit& other = installedToolkit(cuda);
        if (&other != answer.toolkit)
            text += fmt::format("\nCUDA {} builds for sm_{} to sm_{}, and needs driver {}. {}.\n",
                                other.release.version.text(), other.release.sms.front(),
                                other.release.sms.back(), other.release.firstDriver,
                                other.hasEssentials() ? "It is installed too"
                                                      : fetchCommand(other.release) + " gets it");
    }
    text += answer.devices.empty() ? "\nDevices: none\n" : "\nDevices:\n";
    for (const DeviceInfo& device : answer.devices)
        text += fmt::format("  {}: {}{}\n", device.kind == DeviceKind::Gpu ? "gpu" : "cpu",
                            describeDevice(device),
                            device.kind == DeviceKind::Gpu ? fmt::format(", --gpu {}", device.index) : "");
    return text;
}

}  // namespace kernellab
