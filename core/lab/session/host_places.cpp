#include "core/lab/session/host_places.h"

#include "core/base/os/tool.h"
#include "core/base/text/strings.h"
#include "core/runner/protocol/hosted.h"
#include <utility>

namespace kernellab {
namespace {

struct HostFrame {
    bool isLaunchStub = false;
    Location where{};  // Empty outside the user's files.
};

/// The compiler saw headers through links that have gone, so only the end of such a path tells.
std::string userFileAt(const std::string& path, const Program& program) {
    for (const SourceFile& source : program.sources)
        if (canonicalName(path) == canonicalName(nameForCompiler(source.name)))
            return source.name;
    for (const auto& unit : program.units)
        for (const Header& header : unit->headers)
            if (!contains(path, "/toolkit") && path.ends_with("/" + header.includedAs))
                return header.file.name;
    return {};
}

std::vector<std::string_view> offsetsIn(const std::string& stack) {
    std::vector<std::string_view> words = split(stack, ' ');
    words.erase(words.begin());
    return words;
}

/// addr2line answers each offset with a function and FILE:LINE.
void lookUpFrames(std::map<std::string, HostFrame, std::less<>>& frames, const fs::path& executable,
                  const Program& program) {
    constexpr double kLongestSeconds = 60;
    std::string offsets;
    for (const auto& [offset, frame] : frames)
        offsets += offset + "\n";
    const std::string answer =
        runTool({"addr2line", "-f", "-e", executable, "@/dev/fd/3"}, offsets, kLongestSeconds).output;
    const std::vector<std::string_view> lines = split(answer, '\n');
    auto frame = frames.begin();
    for (std::size_t i = 0; i + 1 < lines.size() && frame != frames.end(); i += 2, ++frame) {
        const std::string_view place = lines[i + 1].substr(0, lines[i + 1].find(" (discriminator"));
        const std::size_t colon = place.rfind(':');
        frame->second.isLaunchStub = contains(lines[i], "__device_stub_");
        if (const std::string file = userFileAt(std::string(place.substr(0, colon)), program); !file.empty())
            frame->second.where = {file, static_cast<int>(parseInteger(place.substr(colon + 1)).value_or(0))};
    }
}

}  // namespace

void resolveHostPlaces(const std::vector<Location*>& places, const fs::path& executable,
                       const Program& program) {
    std::map<std::string, std::vector<Location*>> byStack;
    std::map<std::string, HostFrame, std::less<>> frames;
    for (Location* place : places)
        if (place->file.starts_with(kStackMark))
            byStack[place->file].push_back(place);
    for (const auto& [stack, same] : byStack)
        for (const std::string_view offset : offsetsIn(stack))
            frames[std::string(offset)];
    if (!frames.empty())
        lookUpFrames(frames, executable, program);

    for (const auto& [stack, same] : byStack) {
        // What calls nvcc's stub is the kernel's own name on the host. The launch stands one further out.
        Location found;
        bool followsStub = false;
        for (const std::string_view offset : offsetsIn(stack)) {
            const HostFrame& frame = frames.find(offset)->second;
            if (!std::exchange(followsStub, frame.isLaunchStub) && !frame.isLaunchStub && found.line == 0)
                found = frame.where;
        }
        for (Location* place : same)
            *place = found;
    }
}

}  // namespace kernellab
