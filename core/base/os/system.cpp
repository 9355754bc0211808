#include "core/base/os/system.h"

#include "core/base/os/files.h"
#include "core/base/text/strings.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sys/mman.h>
#include <sys/uio.h>

namespace kernellab {
namespace {

fs::path userFolder(const char* variable, const char* underHome) {
    const std::string set = environmentVariable(variable);
    return (set.empty() ? fs::path(environmentVariable("HOME")) / underHome : fs::path(set)) / "kernellab";
}

std::string readSystemFile(const char* path) {
    return std::string(trim(readFile(path, 1 << 16).value_or("")));
}

}  // namespace

std::string environmentVariable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

fs::path programFolder() {
    std::error_code ignored;
    return fs::read_symlink("/proc/self/exe", ignored).parent_path();
}

std::optional<fs::path> findOnPath(const std::string& program) {
    const std::string path = environmentVariable("PATH");
    for (const std::string_view folder : split(path, ':'))
        if (const fs::path candidate = fs::path(folder) / program;
            !folder.empty() && isFile(candidate) && access(candidate.c_str(), X_OK) == 0)
            return candidate;
    return std::nullopt;
}

fs::path userDataFolder() {
    return userFolder("XDG_DATA_HOME", ".local/share");
}

fs::path userCacheFolder() {
    return userFolder("XDG_CACHE_HOME", ".cache");
}

std::string bootId() {
    return readSystemFile("/proc/sys/kernel/random/boot_id");
}

std::string machineArchitecture() {
    utsname names{};
    uname(&names);
    return names.machine;
}

void* mapZeroPages(std::uint64_t bytes) {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? nullptr : pages;  // NOLINT(performance-no-int-to-ptr)
}

void dropPages(void* pages, std::uint64_t bytes) {
    madvise(pages, bytes, MADV_DONTNEED);
}

bool isReadable(std::uint64_t address) {
    char byte = 0;
    const iovec to{&byte, 1};
    const iovec from{reinterpret_cast<void*>(address), 1};  // NOLINT(performance-no-int-to-ptr)
    return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1;
}

bool isInputATerminal() {
    return isatty(STDIN_FILENO) != 0;
}

bool hasDisplay() {
    return !environmentVariable("DISPLAY").empty() || !environmentVariable("WAYLAND_DISPLAY").empty() ||
           !environmentVariable("QT_QPA_PLATFORM").empty();
}

std::uint64_t availableMemoryBytes() {
    const auto kibibytes =
        parseInteger(trim(between(readSystemFile("/proc/meminfo"), "MemAvailable:", "kB")));
    const std::int64_t machine =
        kibibytes ? *kibibytes * 1024 : sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return std::min(machine, parseInteger(readSystemFile("/sys/fs/cgroup/memory.max")).value_or(machine));
}

void keepFreedMemory() {
    mallopt(M_TRIM_THRESHOLD, 48 << 20);
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
}

void runWithStack(std::size_t stackBytes, std::function<void()> work) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stackBytes);
    const auto start = [](void* function) -> void* {
        (*static_cast<std::function<void()>*>(function))();
        return nullptr;
    };
    pthread_t thread{};
    if (pthread_create(&thread, &attributes, start, &work) == 0)
        pthread_join(thread, nullptr);
    else
        work();
    pthread_attr_destroy(&attributes);
}

}  // namespace kernellab
