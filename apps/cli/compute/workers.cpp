#include "cli/compute/workers.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <memory>
#include <new>
#include <span>

#include "cli/report/console.hpp"
#include "formats/text.hpp"

namespace wingbeat::cli {
namespace {

enum class State { waiting, taken, succeeded, failed };

/// One task, in memory that all the processes share.
struct Slot {
  std::atomic<State> state = State::waiting;
  double seconds = 0;
  std::array<char, 1000> message{};
};

[[noreturn]] void work(std::span<Slot> slots, const std::function<std::string(std::size_t)>& task) {
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    Slot& slot = slots[i];
    State expected = State::waiting;
    if (!slot.state.compare_exchange_strong(expected, State::taken)) continue;
    const Stopwatch watch;
    State result = State::succeeded;
    std::string message;
    try {
      message = task(i);
    } catch (const std::exception& error) {
      message = error.what();
      result = State::failed;
    }
    message.copy(slot.message.data(), slot.message.size() - 1);
    slot.seconds = watch.seconds();
    slot.state = result;
  }
  ::_exit(0);
}

bool is_done(const Slot& slot) { return slot.state >= State::succeeded; }

}  // namespace

std::vector<Outcome> run_in_processes(const char* label, std::size_t count, std::size_t workers,
                                      const std::function<std::string(std::size_t)>& task) {
  if (count == 0) return {};
  const std::size_t bytes = count * sizeof(Slot);
  void* const block =
      ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) throw std::bad_alloc();
  const auto unmap = [&](void* start) { ::munmap(start, bytes); };
  const std::unique_ptr<void, decltype(unmap)> mapping(block, unmap);
  const std::span slots(static_cast<Slot*>(block), count);
  std::uninitialized_value_construct(slots.begin(), slots.end());

  Progress progress(label);
  std::vector<pid_t> children;
  while (children.size() < std::min(workers, count)) {
    const pid_t child = ::fork();
    if (child == 0) work(slots, task);
    if (child < 0 && !children.empty()) break;
    if (child < 0) formats::fail("cannot start a process: {}", formats::system_error_text());
    children.push_back(child);
  }
  while (!children.empty()) {
    ::usleep(5000);
    std::erase_if(children, [](pid_t child) { return ::waitpid(child, nullptr, WNOHANG) != 0; });
    const auto done = std::ranges::count_if(slots, is_done);
    progress.update(static_cast<double>(done) / static_cast<double>(count));
  }

  std::vector<Outcome> outcomes;
  outcomes.reserve(count);
  for (const Slot& slot : slots) {
    outcomes.push_back({slot.state == State::succeeded,
                        is_done(slot) ? slot.message.data() : "its process ended too soon",
                        slot.seconds});
  }
  return outcomes;
}

}  // namespace wingbeat::cli
