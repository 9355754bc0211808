#include "core/build/fetch.h"
#include "core/base/strings.h"
#include "core/build/toolkit.h"
#include "core/os/tool.h"
#include <fmt/core.h>
#include <map>

namespace kernellab {

Status fetchMissingParts(const Control& control) {
    std::map<std::string, const ToolkitPart*> missing;
    for (const ToolkitPart* part : installedToolkit().parts())
        if (part->path.empty())
            missing[part->wheel] = part;
    int done = 0;
    for (const auto& [wheel, part] : missing) {
        control.report({fmt::format("Fetching {} ({} of {})", wheel, done + 1, missing.size()),
                        static_cast<double>(done) / static_cast<double>(missing.size())});
        const ToolOutput ran = runTool(part->fetchCommand(), {}, 3600, control.stop);
        if (!ran.succeeded)
            return fail("no-toolkit", fmt::format("{} could not be fetched. {}", wheel, trim(ran.errors)), {},
                        "It needs the network, and pip: sudo apt install python3-pip");
        ++done;
    }
    return {};
}

}  // namespace kernellab
