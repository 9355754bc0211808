#include "core/runner/client/hosting.h"

#include "core/base/os/foreign_process.h"
#include "core/base/os/temporary_folder.h"
#include "core/base/text/stopwatch.h"
#include "core/runner/protocol/wire.h"

#include <fmt/core.h>

namespace kernellab {
namespace {

Status unpack(const ProgramStart& start, const fs::path& folder, ForeignProcess& process) {
    if (folder.empty())
        return fail("cannot-write"_id, "There is no temporary folder for the program.");
    std::error_code ignored;
    fs::create_directory(folder / "work", ignored);
    for (const auto& [name, bytes] : start.files) {
        fs::create_directories((folder / name).parent_path(), ignored);
        KL_CHECK(writeFileAtomically(folder / name, bytes, Durability::SurvivesCrash));
    }
    process.command[0] = folder / start.command[0];
    process.folder = folder / "work";
    fs::permissions(process.command[0], fs::perms::owner_all, ignored);
    return {};
}

}  // namespace

Result<ProgramEnd> hostProgram(const ProgramStart& start, const OutputSink& sink,
                               const std::stop_token& stop) {
    const Descriptor input = Descriptor::inMemory();
    input.writeAll(start.input.value_or(""));
    const Descriptor setup = Descriptor::inMemory();
    setup.writeAll(protocol::frame(start.setup));

    ProgramEnd end;
    std::uint64_t printed = 0;
    const auto take = [&](int descriptor, std::string_view bytes) {
        if (descriptor != kNewsDescriptor) {
            end.printedTooMuch |= bytes.size() > kMaxProgramOutputBytes - printed;
            bytes = bytes.substr(0, kMaxProgramOutputBytes - printed);
            printed += bytes.size();
        }
        sink({descriptor, std::string(bytes)});
    };
    const auto giveUp = [&, clock = Stopwatch()] {
        end.timedOut = clock.seconds() > start.timeoutSeconds;
        return end.timedOut || end.printedTooMuch || stop.stop_requested();
    };
    ForeignProcess process{start.command, start.folder, start.input ? &input : nullptr, &setup, take, giveUp};
    std::optional<TemporaryFolder> folder;
    if (!start.files.empty())
        KL_CHECK(unpack(start, folder.emplace().path(), process));

    const auto status = process.run();
    if (!status)
        return fail("runner-failed"_id, fmt::format("The program does not start: {}.", status.error()));
    if (stop.stop_requested())
        return fail("stopped"_id, "The run was stopped.");
    end.status = *status;
    return end;
}

}  // namespace kernellab
