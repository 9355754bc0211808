#include "core/lab/export/user_files.h"

#include "core/base/text/strings.h"
#include "core/code/cpp/pasted_text.h"
#include "core/compiler/program/builder.h"
#include "core/experiment/block/block.h"

#include <algorithm>

namespace kernellab {
namespace {

constexpr std::uint64_t kMaxDataFileBytes = 2ULL << 30;

/// For headers that are missing, or were included by another spelling of their name.
constexpr const char* kStandInFolder = "stand-ins";

fs::path absolutePath(const fs::path& path) {
    return fs::absolute(path.empty() ? "." : path).lexically_normal();
}

/// Places files under src/, below the deepest folder that holds them all.
class Placement {
public:
    explicit Placement(const std::vector<fs::path>& files) : root_(absolutePath(files.at(0)).parent_path()) {
        for (const fs::path& file : files)
            while (!holds(file))
                root_ = root_.parent_path();
    }

    bool holds(const fs::path& path) const {
        return *absolutePath(path).lexically_relative(root_).begin() != "..";
    }

    /// Folders go into build commands, and nvcc passes those to a shell.
    std::string folder(const fs::path& path) const {
        std::string name = ("src" / absolutePath(path).lexically_relative(root_)).lexically_normal().string();
        std::ranges::replace_if(
            name,
            [](char c) {
                return !isWordCharacter(c) && !contains("./+-", {&c, 1});
            },
            '_');
        return name.ends_with('/') ? name.substr(0, name.size() - 1) : name;
    }

    /// A file's name only goes between the quotes of an #include.
    std::string file(const fs::path& path) const {
        std::string name = path.filename().string();
        std::ranges::replace_if(
            name, [](char c) { return c == '"' || c == '\\' || c == '\n' || c == '\r'; }, '_');
        return folder(path.parent_path()) + "/" + name;
    }

private:
    fs::path root_;
};

/// Byte for byte, unless the text was changed in the editor.
std::string asOnDisk(const SourceFile& file) {
    const Result<SourceFile> saved = readSourceFile(file.name);
    const bool isSaved = saved && saved->text == replaceAll(file.text, "\r\n", "\n");
    return isSaved ? readFile(file.name, 4 * kMaxSourceBytes).value_or(file.text) : file.text;
}

bool isWideText(const std::string& bytes) {
    return bytes.find('\0') != std::string::npos;
}

void findDataFiles(const Setting& setting, const fs::path& folder, std::vector<fs::path>& found) {
    const Setting* file = setting.find("file");
    if (const auto path = file && setting.items.size() == 1 && !file->text.empty()
                              ? findFileLoosely(folder, file->text)
                              : std::nullopt)
        found.push_back(*path);
    for (const Setting& item : setting.items)
        findDataFiles(item, folder, found);
}

/// A stranger's #include can name any file, even under #if 0. So one that is not named as source is passed on
/// only if the compiler reads it.
std::vector<Header> headersToPassOn(const Unit& unit, const BuildOptions& options) {
    std::vector<Header> headers = unit.headers;
    std::erase_if(headers, [&](const Header& header) {
        BuildOptions probing = options;
        probing.instantiate.clear();
        probing.allowsNvcc = false;
        probing.unsaved.insert(probing.unsaved.begin(), {header.file.name, "#error It is read.\n"});
        return !isSourceFileName(header.file.name) && compileUnit(unit.source, probing);
    });
    return headers;
}

void addStandIn(const std::string& includedAs, const std::string& text, ProjectFiles& files) {
    if (!contains(includedAs, "..") && !includedAs.starts_with('/'))
        files[kStandInFolder + ("/" + includedAs)] = text;
}

/// Host code that needs a header which is not here would not compile.
std::string withoutHostCode(const Unit& unit) {
    std::vector<std::string> lines;
    for (const std::string_view line : split(unit.source.text, '\n'))
        lines.emplace_back(line);
    for (const LineRange& range : unit.part.hostLines)
        for (int line = range.first;
             !range.isIncludes && line <= std::min<int>(range.last, static_cast<int>(lines.size())); ++line)
            lines[line - 1].clear();
    return join(lines, "\n");
}

SourceFile originalOf(const Build& build, const SourceFile& built) {
    const auto opened = std::ranges::find(build.request.sources, built.name, &SourceFile::name);
    return opened != build.request.sources.end()
               ? *opened
               : readSourceFile(built.name, build.request.unsaved).value_or(built);
}

void addSource(const Build& build, const Unit& unit, const Placement& placement, PlacedSources& placed,
               ProjectFiles& files) {
    const SourceFile original = originalOf(build, unit.source);
    const std::string path = placement.file(original.name);
    files[path] = asOnDisk(original);
    placed.originals.push_back(path);
    const bool isPlain = asPlainSource(original.text) == original.text && !isWideText(files[path]) &&
                         !toLower(path).ends_with(".ipynb") &&
                         findBlock(original.text).value_or(BlockExtent()).mark != "#";
    placed.compiled.push_back(isPlain && unit.part.missingHeaders.empty() ? path : path + ".kernels.cu");
    if (placed.compiled.back() != path)
        files[placed.compiled.back()] =
            unit.part.missingHeaders.empty() ? unit.source.text : withoutHostCode(unit);
    for (const DevicePart::MissingHeader& missing : unit.part.missingHeaders)
        addStandIn(missing.name, "// The kernels do not need this header.\n", files);
    for (const Header& header : headersToPassOn(unit, build.program->options)) {
        const std::string bytes = asOnDisk(header.file);
        files[placement.file(header.file.name)] = isWideText(bytes) ? header.file.text : bytes;
        if (fs::path(header.includedAs).filename() != fs::path(header.file.name).filename())
            addStandIn(header.includedAs, header.file.text, files);
    }
}

}  // namespace

Result<PlacedSources> addUserFiles(const Build& build, ProjectFiles& files) {
    const Program& program = *build.program;
    std::vector<fs::path> data;
    findDataFiles(build.experiment.root, build.experiment.folder, data);
    std::vector<fs::path> all;
    std::vector<std::string> folders;
    for (const auto& unit : program.units) {
        all.emplace_back(unit->source.name);
        folders.push_back(unit->source.folder().string());
        for (const Header& header : headersToPassOn(*unit, program.options))
            all.emplace_back(header.file.name);
    }
    all.insert(all.end(), data.begin(), data.end());
    // An include folder may lie above all files, as that of <project/kernels.h> does.
    for (const std::string& folder : program.options.includeFolders)
        if (std::ranges::any_of(all, [&folder](const fs::path& file) {
                return Placement({fs::path(folder) / "file"}).holds(file);
            }))
            all.push_back(fs::path(folder) / "file");
    const Placement placement(all);

    PlacedSources placed;
    for (const auto& unit : program.units)
        addSource(build, *unit, placement, placed, files);
    for (const fs::path& path : data) {
        KL_ASSIGN(files[placement.file(path)], readFile(path, kMaxDataFileBytes));
    }
    folders.insert(folders.end(), program.options.includeFolders.begin(),
                   program.options.includeFolders.end());
    for (const std::string& folder : folders) {
        if (!placement.holds(folder))
            continue;
        const std::string name = placement.folder(folder);
        files[name + "/"] = {};
        if (std::ranges::count(placed.includeFolders, name) == 0)
            placed.includeFolders.push_back(name);
        if (std::ranges::count(build.request.overrides.includeFolders, folder) > 0)
            placed.givenFolders.push_back(name);
    }
    if (std::ranges::any_of(files, [](const auto& file) { return file.first.starts_with(kStandInFolder); }))
        placed.includeFolders.emplace_back(kStandInFolder);
    return placed;
}

}  // namespace kernellab
