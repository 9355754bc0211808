#include "core/experiment/compare/result_file.h"

#include "core/base/text/encoding.h"
#include "core/base/text/utf8.h"
#include "core/experiment/compare/json_parts.h"

#include <fmt/core.h>

namespace kernellab {
namespace {

constexpr std::string_view kResultFormat = "kernellab-results";
constexpr int kResultVersion = 1;

Row rowFrom(const Json& json) {
    Row row{json.at("strategy").get<std::string>()};
    for (const auto& param : json.at("params").items())
        row.params[printable(param.key())] = param.value().is_number_float()
                                                 ? Number::ofReal(param.value())
                                                 : Number::ofInteger(param.value());
    row.state = Row::State::Failed;
    for (const auto state :
         {Row::State::Matches, Row::State::Differs, Row::State::NotApplicable, Row::State::Unranked})
        if (json.at("state").get<std::string>() == nameOf(state))
            row.state = state;
    json.at("reason").get_to(row.reason);
    json.at("samples_us").get_to(row.samplesUs);
    json.at("gpu_samples_us").get_to(row.gpuSamplesUs);
    if (row.samplesUs.size() != row.gpuSamplesUs.size() ||
        std::ranges::any_of(row.samplesUs, [](double us) { return !(us > 0); }))
        throw std::runtime_error("the samples of " + row.strategy + " are no times");
    json.at("host_launches").get_to(row.counts.hostLaunches);
    json.at("host_waits").get_to(row.counts.hostWaits);
    if (!json.at("device_launches").is_null())
        row.counts.deviceLaunches = json.at("device_launches").get<std::uint64_t>();
    row.steps = json.at("steps");
    if (!json.at("setup_us").is_null())
        row.setupUs = json.at("setup_us").get<double>();
    // Not every file of this format has these.
    row.note = json.value("note", "");
    for (const Json& time : json.value("kernel_us", Json::array()))
        row.kernelTimes.push_back(
            {time.at("kernel").get<std::string>(), time.at("us_per_step").get<double>()});
    return row;
}

Comparison comparisonFrom(const Json& json) {
    Comparison comparison;
    const Json& device = json.at("device");
    comparison.device = {device.at("kind") == "gpu" ? DeviceKind::Gpu : DeviceKind::Cpu,
                         device.at("name").get<std::string>(),
                         parseArch(device.at("arch").get<std::string>()).value_or(Arch()).sm,
                         device.at("memory_bytes").get<std::uint64_t>(),
                         0,
                         device.at("driver").get<std::string>()};
    json.at("date").get_to(comparison.date);
    json.at("options").get_to(comparison.options);
    for (const auto& code : json.at("code").items())
        code.value().get_to(comparison.code[printable(code.key())]);
    for (const Json& source : json.at("sources"))
        comparison.sources.push_back(
            {source.at("name").get<std::string>(), source.at("text").get<std::string>()});
    for (const Json& row : json.at("rows"))
        comparison.rows.push_back(rowFrom(row));
    json.at("swept").get_to(comparison.swept);
    comparison.kernels = json.value("kernels", std::vector<std::string>());
    comparison.doubt = json.value("doubt", "");
    comparison.isRecorded = true;
    return comparison;
}

}  // namespace

std::string toResultFile(const Comparison& comparison) {
    return dumpJson({{"format", kResultFormat},
                     {"version", kResultVersion},
                     {"date", comparison.date},
                     {"device", deviceJson(comparison.device)},
                     {"options", comparison.options},
                     {"sources", arrayOf(comparison.sources,
                                         [](const SourceFile& source) {
                                             return Json{{"name", source.name}, {"text", source.text}};
                                         })},
                     {"code", comparison.code},
                     {"swept", comparison.swept},
                     {"kernels", comparison.kernels},
                     {"doubt", comparison.doubt},
                     {"rows", arrayOf(comparison.rows, rowJson)}});
}

Result<Comparison> parseResultFile(std::string_view text, const std::string& name) {
    constexpr int kMaxDepth = 16;
    try {
        const Json json = Json::parse(text, [](int depth, auto /*event*/, Json& parsed) {
            if (parsed.is_string())
                parsed = printable(parsed.get_ref<const std::string&>());
            return depth < kMaxDepth ? true : throw std::runtime_error("it nests too deeply");
        });
        if (!json.is_object() || json.value("format", "") != kResultFormat)
            return fail("unreadable-input"_id, "This is not a result file of Kernel Lab.", {name});
        if (json.at("version") > kResultVersion)
            return fail(
                "unreadable-input"_id,
                fmt::format("The file has format {}, from a newer Kernel Lab.", json.at("version").dump()),
                {name});
        return comparisonFrom(json);
    } catch (const std::exception& problem) {
        return fail("unreadable-input"_id, fmt::format("The result file is damaged: {}.", problem.what()),
                    {name});
    }
}

Result<Comparison> readResultFile(const fs::path& path) {
    KL_ASSIGN(const std::string bytes, readFile(path, 200 << 20));
    KL_ASSIGN(const DecodedText decoded, decodeText(bytes, path.string()));
    return parseResultFile(decoded.text, path.string());
}

}  // namespace kernellab
