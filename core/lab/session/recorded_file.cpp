#include "core/lab/session/recorded_file.h"

#include "core/base/text/strings.h"
#include "core/experiment/block/block.h"
#include "core/experiment/recorded/recorded_block.h"

#include <fmt/core.h>

namespace kernellab {
namespace {

std::string keyWithList(const char* key, std::vector<std::string> items) {
    std::ranges::transform(items, items.begin(), quotedForToml);
    return items.empty() ? "" : fmt::format("{} = [{}]\n", key, join(items, ", "));
}

/// So that the copy builds where it is put, without the options of this run.
std::string buildingKeys(const Program& program, const fs::path& file) {
    const auto fromThere = [folder = fs::path(canonicalName(file)).parent_path()](const fs::path& path) {
        return fs::path(canonicalName(path)).lexically_proximate(folder).string();
    };
    std::vector<std::string> sources, folders;
    for (const auto& unit : program.units)
        if (unit->source.name != program.sources[0].name)
            sources.push_back(fromThere(unit->source.name));
    if (const std::string home = fromThere(program.sources[0].folder() / ".");
        !program.units[0]->headers.empty() && home != ".")
        folders.push_back(home);
    std::ranges::transform(program.options.includeFolders, std::back_inserter(folders), fromThere);
    return keyWithList("sources", sources) + keyWithList("include", folders) +
           keyWithList("define", program.options.defines) +
           (program.options.standard == BuildOptions().standard
                ? ""
                : "std = " + quotedForToml(program.options.standard) + "\n");
}

}  // namespace

Result<Findings> writeRecording(const Recording& recording, const Build& ran, const fs::path& file,
                                const std::stop_token& stop) {
    const std::shared_ptr<const Build> typed = buildExperiment(ran.request, stop);
    if (!typed->ok())
        return Failure(typed->findings);
    KL_ASSIGN(const RecordedBlock block,
              blockOfRecording(recording, *ran.program, *typed->program, file.stem()));

    const std::string toml =
        "# Recorded from a run of main.\n" + buildingKeys(*ran.program, file) + block.toml;
    std::string text =
        fmt::format("{}\n\n{}\n", trim(withoutBlock(ran.program->sources[0].text)), kBlockOpening);
    for (const std::string_view line : split(trim(toml), '\n'))
        text += line.empty() ? "//\n" : fmt::format("// {}\n", line);
    text += fmt::format("{}\n", kBlockClosing);

    // Only the data of an earlier recording of this name may be replaced.
    const std::string earlier = readFile(file, kMaxSourceBytes).value_or("");
    for (const auto& [name, bytes] : block.dataFiles)
        if (isFile(file.parent_path() / name) && !contains(earlier, quotedForToml(name)))
            return fail("wrong-call"_id, fmt::format("The recording would replace {}.", name), {},
                        "Record under another name.");
    for (const auto& [name, bytes] : block.dataFiles)
        KL_CHECK(writeFileAtomically(file.parent_path() / name, asText(bytes)));
    KL_CHECK(writeFileAtomically(file, text));
    return block.warnings;
}

}  // namespace kernellab
