#include "core/compiler/toolkit/nvcc.h"

#include "core/base/os/temporary_folder.h"
#include "core/base/os/tool.h"
#include "core/base/text/embedded.h"
#include "core/base/text/strings.h"
#include "core/compiler/toolkit/toolkit.h"

#include <fmt/core.h>

namespace kernellab {

namespace {

/// nvcc hands its options to a shell, so nothing that a file can name stands among them.
class NvccCall {
public:
    NvccCall(const SourceFile& source, const BuildOptions& options) : folders_(options.includeFolders) {
        // Even with --keep-dir, nvcc makes temporary files, and leaves them if it is killed.
        command = {
            "env",
            "TMPDIR=" + folder_.path().string(),
            canonicalName(
                installedToolkit(options.cuda).nvcc.path),  // Through a link, it misses its nvcc.profile.

            "-std=" + options.standard,
            options.debugInfo ? "-G" : "-lineinfo",
            options.rdc ? "-rdc=true" : "-rdc=false",
            "--expt-relaxed-constexpr",
            "--keep",
            "--keep-dir",
            folder_.path().string()};
        if (options.fastMath)
            command.emplace_back("--use_fast_math");
        folders_.insert(folders_.begin(), (source.folder() / ".").string());
        for (std::size_t i = 0; i < folders_.size(); ++i)
            addFolder("-I", folders_[i], fmt::format("include{}", i));
        // Wheels lie apart, so nvcc does not find their headers by itself.
        for (const std::string& headers : installedToolkit(options.cuda).includeFolders())
            addFolder("-isystem=", headers, fmt::format("toolkit{}", command.size()));
        for (std::string define : options.defines) {
            const std::size_t equals = define.find('=');
            text += "#define " +
                    (equals == std::string::npos ? define + " 1" : define.replace(equals, 1, " ")) + "\n";
        }
    }

    fs::path pathOf(const std::string& name) const { return folder_.path() / name; }

    ToolOutput run(const std::string& file, const std::stop_token& stop) const {
        constexpr double kLongestSeconds = 3600;
        if (folder_.path().empty() || !writeFileAtomically(pathOf(file), text, Durability::SurvivesCrash))
            return {.errors = "There is no room for temporary files."};
        std::vector<std::string> whole = command;
        whole.push_back(pathOf(file));
        return runTool(whole, {}, kLongestSeconds, stop);
    }

    /// The links are about to go, and nvcc names headers through them.
    std::string withRealNames(std::string output, const std::vector<Header>& headers) const {
        for (std::size_t i = 0; i < folders_.size(); ++i) {
            const std::string link = pathOf(fmt::format("include{}/", i));
            for (const Header& header : headers)
                for (const char* after : {"\"", "(", ":"})
                    output = replaceAll(output, link + header.includedAs + after,
                                        nameForCompiler(header.file.name) + after);
            output = replaceAll(output, link, nameForCompiler(canonicalName(folders_[i])) + "/");
        }
        return output;
    }

    std::vector<std::string> command;
    std::string text;

private:
    void addFolder(const std::string& option, const std::string& folder, const std::string& link) {
        std::error_code ignored;
        if (!folder_.path().empty())
            fs::create_directory_symlink(canonicalName(folder), pathOf(link), ignored);
        command.push_back(option + pathOf(link).string());
    }

    TemporaryFolder folder_;
    std::vector<std::string> folders_;
};

constexpr std::uint64_t kMaxNvccOutputBytes = 1 << 30;

}  // namespace

std::optional<std::string> ptxFromNvcc(const SourceFile& source, const std::vector<Header>& headers,
                                       const BuildOptions& options, const std::stop_token& stop) {
    if (installedToolkit(options.cuda).nvcc.path.empty())
        return std::nullopt;
    NvccCall call(source, options);
    call.command.insert(call.command.end(), {"-ptx", "-w", "--extended-lambda",
                                             "-arch=" + options.arch.name(), "-o", call.pathOf("out.ptx")});
    call.text += lineDirective(source.name) + source.text + "\n";
    for (std::size_t i = 0; i < options.instantiate.size(); ++i)
        call.text += fmt::format("auto kl_instance{} = &{};\n", i, options.instantiate[i]);
    if (!call.run("program.cu", stop).succeeded)
        return std::nullopt;
    const Result<std::string> ptx = readFile(call.pathOf("out.ptx"), kMaxNvccOutputBytes);
    return ptx ? std::optional(call.withRealNames(*ptx, headers)) : std::nullopt;
}

Result<NvccOutput> compileWithNvcc(const SourceFile& source, const std::vector<Header>& headers,
                                   const BuildOptions& options, const std::stop_token& stop) {
    KL_CHECK(installedToolkit(options.cuda).nvcc.require());
    NvccCall call(source, options);
    std::error_code ignored;
    fs::create_directory(call.pathOf("helpers"), ignored);
    for (const std::string name :
         {"helper_cuda.h", "helper_functions.h", "helper_string.h", "helper_timer.h"})
        KL_CHECK(writeFileAtomically(call.pathOf("helpers/" + name),
                                     embeddedText("resources/programs/helpers.h"),
                                     Durability::SurvivesCrash));
    const Arch arch{options.arch.sm, true, options.arch.suffix};
    // Warnings about host code are g++'s business, and -g1 gives the lines of a crash.
    call.command.insert(call.command.end(),
                        {"-c", "-arch=" + arch.name(), "-Xcompiler=-g1,-w,-fPIE", "--no-compress",
                         "-isystem=" + call.pathOf("helpers").string(), "-o", call.pathOf("out.o")});
    const bool isC = source.name.ends_with(".c");
    call.text += std::string(isC ? "" : embeddedText("resources/programs/old_cuda.h")) +
                 lineDirective(source.name) + source.text + "\n";

    const std::string file = isC ? "program.c" : "program.cu";
    ToolOutput ran = call.run(file, stop);
    // This option makes a small build half as long again, so only a program that needs it gets it.
    if (!ran.succeeded && contains(ran.output + ran.errors, "extended-lambda")) {
        call.command.emplace_back("--extended-lambda");
        ran = call.run(file, stop);
    }
    if (stop.stop_requested())
        return fail("stopped"_id, "The build was stopped.");
    NvccOutput output{.succeeded = ran.succeeded,
                      .log = call.withRealNames(ran.output + ran.errors, headers)};
    if (!ran.succeeded)
        return output;
    KL_ASSIGN(output.object, readFile(call.pathOf("out.o"), kMaxNvccOutputBytes));
    output.ptx =
        call.withRealNames(readFile(call.pathOf("program.ptx"), kMaxNvccOutputBytes).value_or(""), headers);
    return output;
}

}  // namespace kernellab
