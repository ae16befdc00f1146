#include "emulator/trap.hpp"

#include <array>
#include <csetjmp>
#include <csignal>
#include <vector>

namespace wingbeat::emulator {
namespace {

constexpr std::array trapping_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};

std::array<struct sigaction, NSIG> earlier_actions;
thread_local sigjmp_buf* landing = nullptr;
thread_local Trap last_trap;

void handle(int signal, siginfo_t* info, void* /*context*/) {
  if (landing == nullptr) {
    // It is not a kernel's. The instruction traps again, for whoever had the signal before.
    sigaction(signal, &earlier_actions[static_cast<std::size_t>(signal)], nullptr);
    return;
  }
  last_trap = {signal == SIGFPE                        ? Trap::Cause::division_by_zero
               : signal == SIGSEGV || signal == SIGBUS ? Trap::Cause::bad_address
                                                       : Trap::Cause::failed_check,
               info->si_addr};
  siglongjmp(*landing, 1);
}

bool install_handler() {
  struct sigaction action {};
  action.sa_sigaction = handle;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int signal : trapping_signals) {
    sigaction(signal, &action, &earlier_actions[static_cast<std::size_t>(signal)]);
  }
  return true;
}

/// ThreadSanitizer blocks them in a handler, whatever its flags say.
void unblock_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : trapping_signals) sigaddset(&signals, signal);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

/// A fiber's stack may be what overflowed, so the handler has its own.
class SignalStack {
 public:
  SignalStack() {
    const stack_t own{.ss_sp = bytes_.data(), .ss_flags = 0, .ss_size = bytes_.size()};
    sigaltstack(&own, &earlier_);
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack() { sigaltstack(&earlier_, nullptr); }

 private:
  std::vector<char> bytes_ = std::vector<char>(std::size_t{1} << 16);
  stack_t earlier_{};
};

}  // namespace

std::optional<Trap> catch_trap(const std::function<void()>& body) {
  [[maybe_unused]] static const bool installed = install_handler();
  const SignalStack stack;
  sigjmp_buf here;
  if (sigsetjmp(here, 0) != 0) {
    landing = nullptr;
    unblock_signals();
    return last_trap;
  }
  landing = &here;
  try {
    body();
  } catch (...) {
    landing = nullptr;
    throw;
  }
  landing = nullptr;
  return std::nullopt;
}

}  // namespace wingbeat::emulator
