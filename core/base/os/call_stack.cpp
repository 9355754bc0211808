#include "core/base/os/call_stack.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <ucontext.h>

#include <array>
#include <csignal>

namespace kernellab {
namespace {

// Never destroyed: a crash may come during exit.
const std::function<void(const FatalSignal&)>* fatalHandler = nullptr;

std::uint64_t baseOfObjectAt(const void* address) {
    Dl_info info{};
    return dladdr(address, &info) != 0 ? reinterpret_cast<std::uint64_t>(info.dli_fbase) : 0;
}

void handleFatalSignal(int number, siginfo_t* info, [[maybe_unused]] void* context) {
    FatalSignal fatal{number};
    if (number == SIGSEGV || number == SIGBUS)
        fatal.addresses = {reinterpret_cast<std::uint64_t>(info->si_addr)};
#ifdef __x86_64__
    if (!fatal.addresses.empty() && info->si_code == SI_KERNEL) {
        const greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
        fatal.addresses.assign(registers, registers + REG_RIP);
    }
#endif
    (*fatalHandler)(fatal);
    raise(number);
}

}  // namespace

std::vector<std::uint64_t> callsInExecutable() {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    static const std::uint64_t kBase = baseOfObjectAt(reinterpret_cast<void*>(getauxval(AT_ENTRY)));
    std::array<void*, 40> frames{};
    const int count = backtrace(frames.data(), frames.size());
    std::vector<std::uint64_t> offsets;
    // A return address lies just after its call, which may be in the next line.
    for (int i = 0; i < count; ++i)
        if (baseOfObjectAt(frames[i]) == kBase)
            offsets.push_back(reinterpret_cast<std::uint64_t>(frames[i]) - kBase - 1);
    return offsets;
}

void onFatalSignal(std::function<void(const FatalSignal&)> handler) {
    fatalHandler = new auto(std::move(handler));
    callsInExecutable();  // The first call loads a library.
    static std::array<char, 256 << 10> spareStack;
    const stack_t stack{.ss_sp = spareStack.data(), .ss_flags = 0, .ss_size = spareStack.size()};
    sigaltstack(&stack, nullptr);
    struct sigaction action {};
    action.sa_sigaction = handleFatalSignal;
    action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
    for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTERM})
        sigaction(number, &action, nullptr);
}

void endWithParent() {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

}  // namespace kernellab
