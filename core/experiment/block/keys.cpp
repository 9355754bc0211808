#include "core/experiment/block/keys.h"

#include "core/base/text/strings.h"

#include <map>

namespace kernellab {

std::vector<std::string> keysOfSection(std::string_view section) {
    constexpr std::string_view kOfLaunch = "kernel grid block shared args";
    static const std::map<std::string_view, std::string_view> kKeys{
        {"", "arch sources include define std instantiate outputs tolerance"},
        {"variant", "name define"},
        {"variant.launch", kOfLaunch},
        {"buffer", "type count init seed set"},
        {"setup", kOfLaunch},
        {"launch", kOfLaunch},
        {"loop.launch", kOfLaunch},
        {"loop", "kernel grid block shared args steps zero swap until every reset outputs tolerance"},
        {"limits", "pending_launches stack_bytes heap_bytes printf_bytes"},
        {"check", "buffer sorted sum equals tolerance"}};
    const auto keys = kKeys.find(section);
    if (keys == kKeys.end())
        return {};
    const std::vector<std::string_view> words = split(keys->second, ' ');
    return {words.begin(), words.end()};
}

}  // namespace kernellab
