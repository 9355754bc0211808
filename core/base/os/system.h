#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace kernellab {

/// Empty when unset.
std::string environmentVariable(const char* name);

std::filesystem::path programFolder();
std::optional<std::filesystem::path> findOnPath(const std::string& program);

/// The user's own folders for Kernel Lab, after the XDG rules. They may not exist yet.
std::filesystem::path userDataFolder();
std::filesystem::path userCacheFolder();

/// Differs between machines and after each reboot.
std::string bootId();

/// Null when the machine has no room.
void* mapZeroPages(std::uint64_t bytes);
/// Gives their memory back, and keeps their addresses taken.
void dropPages(void* pages, std::uint64_t bytes);

/// Whether this process could read the byte there.
bool isReadable(std::uint64_t address);

bool hasDisplay();
bool isInputATerminal();

/// As `uname -m` says.
std::string machineArchitecture();

/// What can still be allocated without swapping, within the limit of a container.
std::uint64_t availableMemoryBytes();

/// Makes the allocator keep some freed memory. NVRTC frees all that it used after each compile,
/// and faulting it in again costs a tenth of the next.
void keepFreedMemory();

/// Runs `work` to its end on a thread whose stack has that size.
void runWithStack(std::size_t stackBytes, std::function<void()> work);

}  // namespace kernellab
