#include "core/lab/report/html.h"

#include "core/analysis/listing/ptx_listing.h"
#include "core/analysis/listing/sass_listing.h"
#include "core/base/causes/causes.h"
#include "core/base/text/embedded.h"
#include "core/base/text/strings.h"
#include "core/base/text/utf8.h"
#include "core/lab/report/tables.h"
#include "core/lab/report/text.h"
#include "core/lab/report/trace_formats.h"

#include <fmt/chrono.h>

#include <algorithm>

namespace kernellab {

namespace {

std::string htmlText(std::string_view text) {
    return replaceAll(replaceAll(replaceAll(printable(text), "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

std::string htmlSection(std::string_view title, const std::string& body, bool isOpen = true) {
    return body.empty() ? ""
                        : fmt::format("<details{}><summary>{}</summary>\n{}\n</details>\n",
                                      isOpen ? " open" : "", htmlText(title), body);
}

std::string preformatted(std::string_view text) {
    return trim(text).empty() ? "" : "<pre>" + htmlText(text) + "</pre>";
}

std::string htmlTable(const Table& table) {
    std::string html = "<div class=wide><table>";
    for (std::size_t row = 0; row <= table.rows.size(); ++row) {
        html += "<tr>";
        for (std::size_t column = 0; column < table.columns.size(); ++column)
            if (!table.isBlank(column))
                html += fmt::format(
                    "<{}{}>{}", row == 0 ? "th" : "td",
                    table.columns[column].isNumeric ? " class=number" : "",
                    htmlText(row == 0 ? table.columns[column].title : table.rows[row - 1][column]));
    }
    return html + "</table></div>";
}

std::string numbered(std::string_view source) {
    std::string text;
    int number = 0;
    for (const std::string_view line : split(source, '\n'))
        text += fmt::format("{:>4}  {}\n", ++number, line);
    return text;
}

/// A compiler that is given a file of prose quotes it in every message, and in those of the lines after it.
Findings withoutQuotesOfOtherFiles(Findings findings, const Build& build) {
    std::vector<std::string> others = filesOf(build.request);
    std::erase_if(others, [&build](const std::string& file) { return mayBeShown(build, file); });
    const auto isInOther = [&others](const auto& placed) {
        return std::ranges::count(others, placed.where.file) > 0;
    };
    for (Finding& finding : findings) {
        std::erase_if(finding.related, isInOther);
        if (isInOther(finding) || (!others.empty() && finding.id == "compiler"_id))
            finding = {.id = finding.id,
                       .severity = finding.severity,
                       .message = fmt::format(
                           "The message is left out, since it may quote {}, which is no source file.",
                           fs::path(others[0]).filename().string())};
    }
    return findings;
}

std::string inlineSvg(const std::string& svg) {
    return svg.substr(std::min(svg.find("<svg"), svg.size()));
}

std::string valuesHtml(const std::vector<BufferValues>& all) {
    std::string html;
    for (const auto& [buffer, bytes] : all) {
        std::vector<std::string> elements;
        for (std::size_t at = 0; at < bytes.size(); at += buffer.type.size)
            elements.push_back(formatValue(buffer.type, &bytes[at]));
        html += fmt::format(
            "<p><code>{}</code>: {} × {}{}</p><p class=values>{}</p>\n", htmlText(buffer.name),
            withCommas(buffer.count), htmlText(buffer.type.name),
            elements.size() < buffer.count ? fmt::format(", of which the first {}", elements.size()) : "",
            htmlText(join(elements, ", ")));
    }
    return html;
}

std::string lessonHtml(const Lesson& lesson, const std::optional<Shortfall>& verdict) {
    std::string html = fmt::format("<h2>Lesson: {}</h2>\n<p class='verdict {}</p>\n", htmlText(lesson.title),
                                   !verdict                   ? "unchecked'>This text has not been checked."
                                   : verdict->reasons.empty() ? "passed'>Passed."
                                                              : "failed'>Not passed.");
    for (const std::string& reason : verdict.value_or(Shortfall()).reasons)
        html += "<p>" + htmlText(reason) + "</p>\n";
    if (verdict && !verdict->difference.rows.empty()) {
        html += "<table><tr><th><th class=number>Expected<th class=number>Actual";
        for (const Difference::Row& row : verdict->difference.rows)
            html += fmt::format("<tr><td>{}<td class=number>{}<td class=number>{}", htmlText(row.element),
                                htmlText(row.expected), htmlText(row.actual));
        html += "</table>\n";
    }
    return html + htmlSection("The task", "<p class=prose>" +
                                              htmlText(trim(lesson.text.substr(
                                                  std::min(lesson.text.find('\n'), lesson.text.size())))) +
                                              "</p>");
}

}  // namespace

std::vector<BufferValues> firstValuesOf(Session& session, const std::vector<BufferHandle>& buffers) {
    constexpr std::size_t kMostBuffers = 40;
    constexpr std::uint64_t kMostElements = 256;
    std::vector<BufferValues> values;
    for (const BufferHandle& buffer : std::span(buffers).first(std::min(buffers.size(), kMostBuffers)))
        if (Result<Bytes> bytes = session.read(buffer, {0, std::min(buffer.count, kMostElements)}))
            values.push_back({buffer, std::move(*bytes)});
    return values;
}

std::string toHtml(const ReportParts& parts) {
    const Build& build = *parts.build;
    const Program& program = *build.program;
    Findings findings = build.findings;
    if (parts.run)
        append(findings, parts.run->findings);
    if (parts.comparison)
        append(findings, parts.comparison->findings);
    findings = presented(withoutQuotesOfOtherFiles(std::move(findings), build));

    std::string body = parts.lesson ? lessonHtml(*parts.lesson, parts.verdict) : "";
    body += htmlSection("Findings",
                        findings.empty() ? "<p>None.</p>" : preformatted(findingsAsText(findings, &build)));
    for (std::size_t i = 0; i < std::max<std::size_t>(1, program.sources.size()); ++i) {
        const SourceFile& source = i == 0 ? build.request.sources[0] : program.sources[i];
        body += htmlSection(fs::path(source.name).filename().string(),
                            mayBeShown(build, source.name)
                                ? preformatted(numbered(source.text))
                                : "<p>Left out: by its name, this is no source file.</p>");
    }
    body += htmlSection("Buffers after the run", valuesHtml(parts.values));
    if (const auto& run = parts.run; run && run->device) {
        body += htmlSection("Output", preformatted(run->printed));
        body += htmlSection("Launches on " + run->device->name,
                            run->trace ? inlineSvg(parts.timelineSvg) + preformatted(traceAsText(*run->trace))
                                       : "");
    }
    if (const auto& compared = parts.comparison; compared && compared->comparison)
        body +=
            htmlSection((compared->comparison->isOfLoop() ? "Ways of looping on " : "Ways of launching on ") +
                            provenance(*compared->comparison),
                        inlineSvg(parts.chartSvg) + htmlTable(comparisonTable(*compared->comparison)));
    std::vector<Symbol> symbols = program.symbols;
    std::erase_if(symbols, [](const Symbol& symbol) { return symbol.isInternal; });
    body += htmlSection("Symbols", symbols.empty() ? "" : htmlTable(symbolTable(symbols)), false);
    body += htmlSection("PTX", preformatted(filtered(ptxListing(program), {}).text), false);
    body +=
        htmlSection("SASS", preformatted(filtered(disassemble(program).value_or(Listing()), {}).text), false);
    const std::string title = htmlText(fs::path(build.request.sources[0].name).filename().string());
    return fmt::format(
        "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport "
        "content='width=device-width'>\n<title>{0}</title>\n<style>{1}</style>\n"
        "<h1>{0}</h1>\n<p>{5:%F %H:%M %Z}. Kernel Lab, with NVRTC {2}: <code>{3}</code></p>\n{4}</html>\n",
        title, embeddedText("resources/report.css"), cudaVersionOf(build), htmlText(describeOptions(build)),
        body, fmt::localtime(std::time(nullptr)));
}

}  // namespace kernellab
