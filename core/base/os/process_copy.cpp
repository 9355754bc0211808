#include "core/base/os/process_copy.h"

#include "core/base/os/call_stack.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace kernellab {

std::optional<std::string> ProcessCopy::goOnInCopy() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        return std::nullopt;
    const Descriptor fromCopy(ends[0]);
    Descriptor toHere(ends[1]);
    const pid_t original = getpid();
    const pid_t copy = fork();
    if (copy == 0) {
        endWithParent();
        if (getppid() != original)
            _exit(1);
        toOriginal_ = std::move(toHere);
    }
    if (copy <= 0)
        return std::nullopt;

    toHere = Descriptor();
    std::string message;
    while (fromCopy.readSome(message))
        continue;
    int status = 0;
    waitpid(copy, &status, 0);
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    if (status != 0 || message.empty())
        _exit(WEXITSTATUS(status));
    return message;
}

void ProcessCopy::handBack(std::string_view message) const {
    _exit(toOriginal_.writeAll(message) ? 0 : 1);
}

}  // namespace kernellab
