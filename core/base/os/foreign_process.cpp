#include "core/base/os/foreign_process.h"

#include "core/base/os/ending.h"
#include "core/base/text/stopwatch.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <optional>
#include <system_error>

namespace kernellab {
namespace {

constexpr std::array kForeignOutputs{1, 2, 4};
using ForeignPipes = std::array<Descriptor, kForeignOutputs.size()>;

/// Above the numbers that the child gets, so that one dup2 cannot undo another.
Descriptor highCopyOf(int number) {
    return Descriptor(fcntl(number, F_DUPFD_CLOEXEC, 10));
}

/// Gives 0 or an errno.
int spawnForeign(const ForeignProcess& process, ForeignPipes& ours, pid_t& id) {
    std::vector<std::pair<Descriptor, int>> theirs;
    for (std::size_t i = 0; i < ours.size(); ++i) {
        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0)
            return errno;
        ours[i] = Descriptor(ends[0]);
        theirs.emplace_back(highCopyOf(Descriptor(ends[1]).number()), kForeignOutputs[i]);
    }
    for (const auto& [file, number] : {std::pair(process.input, 0), {process.third, 3}}) {
        if (file) {
            lseek(file->number(), 0, SEEK_SET);
            theirs.emplace_back(highCopyOf(file->number()), number);
        }
    }

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const auto& [file, number] : theirs)
        posix_spawn_file_actions_adddup2(&actions, file.number(), number);
    if (!process.folder.empty())
        posix_spawn_file_actions_addchdir_np(&actions, process.folder.c_str());
    // Unlike a mere process group, a session can still read from our terminal.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    std::vector<char*> words(process.command.size() + 1);
    for (std::size_t i = 0; i < process.command.size(); ++i)
        words[i] = const_cast<char*>(process.command[i].c_str());
    const auto notEnding = holdOffEnding();
    const int problem = posix_spawn(&id, words[0], &actions, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

/// False if nothing came in that time.
bool passOnForeignOutput(const ForeignProcess& process, ForeignPipes& pipes, int ms) {
    std::array<pollfd, kForeignOutputs.size()> watched{};
    for (std::size_t i = 0; i < pipes.size(); ++i)
        watched[i] = {pipes[i].number(), POLLIN, 0};
    if (poll(watched.data(), watched.size(), ms) <= 0)
        return false;
    for (std::size_t i = 0; i < pipes.size(); ++i) {
        if (watched[i].revents == 0)
            continue;
        if (std::string bytes; pipes[i].readSome(bytes))
            process.onOutput(kForeignOutputs[i], bytes);
        else
            pipes[i] = Descriptor();
    }
    return true;
}

/// It is not reaped yet, so that its number still names its group and no other.
bool hasExited(pid_t id) {
    siginfo_t info{};
    return waitid(P_PID, id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

}  // namespace

tl::expected<int, std::string> ForeignProcess::run() const {
    constexpr int kPollMs = 5;
    constexpr double kGraceSeconds = 1;
    ForeignPipes pipes;
    pid_t id = 0;
    if (const int problem = spawnForeign(*this, pipes, id); problem != 0)
        return tl::unexpected(std::generic_category().message(problem));

    std::optional<Stopwatch> sinceAsked;
    while (!hasExited(id) && !(sinceAsked && sinceAsked->seconds() > kGraceSeconds)) {
        passOnForeignOutput(*this, pipes, kPollMs);
        if (!sinceAsked && giveUp()) {
            killpg(id, SIGTERM);
            sinceAsked.emplace();
        }
    }
    killpg(id, SIGKILL);
    int status = 0;
    while (waitpid(id, &status, 0) < 0 && errno == EINTR) {
    }
    for (const Stopwatch clock; clock.seconds() < kGraceSeconds && passOnForeignOutput(*this, pipes, 0);) {
    }
    return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace kernellab
