#include "distributed/ranks/shared_memory.hpp"

#include <sys/shm.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <limits>
#include <mutex>
#include <random>
#include <thread>

#include <wingbeat/error.hpp>

#include "core/text.hpp"
#include "system/control_groups.hpp"
#include "system/stopwatch.hpp"

namespace wingbeat::distributed {
namespace {

using core::concat;

/// Linux grants more than it has, and kills a process that then uses it; so this looks first.
Extent available_memory() {
  const Extent limit = system::memory_limit().value_or(std::numeric_limits<Extent>::max());
  std::ifstream figures("/proc/meminfo");
  for (std::string word; figures >> word;) {
    if (Extent kib = 0; word == "MemAvailable:" && figures >> kib)
      return std::min(limit, kib << 10);
  }
  return limit;
}

/// Null where it fails.
std::byte* attach(int id) {
  void* const address = shmat(id, nullptr, 0);
  return reinterpret_cast<std::intptr_t>(address) == -1 ? nullptr
                                                        : static_cast<std::byte*>(address);
}

}  // namespace

SharedMemory::SharedMemory(const Communicator& world, Extent bytes_per_rank, std::vector<int> nodes)
    : segment_(nullptr, shmdt) {
  nodes.resize(world.size());
  const int first = nodes[world.rank()];
  const Extent bytes = header_bytes + bytes_per_rank * std::ranges::count(nodes, first);
  const auto refuse = [&](const std::string& cause) {
    throw OutOfMemory(concat("cannot share ", core::format_bytes(bytes),
                             " between the ranks: ", cause, "; use another exchange"));
  };
  if (const Extent room = available_memory(); bytes > room - room / 8) {
    refuse(concat("only ", core::format_bytes(room), " of memory are available"));
  }

  // In another container the same id may name another segment, so ours starts with a random tag.
  struct Name {
    int id = -1;
    unsigned tag = 0;
  } name;
  if (world.rank() == first) {
    name.tag = std::random_device()() | 1;
    name.id = shmget(IPC_PRIVATE, bytes, 0600);
    if (name.id < 0) refuse(std::strerror(errno));
    segment_.reset(attach(name.id));
    // From here it lasts only while it is attached. Linux still lets others attach it.
    shmctl(name.id, IPC_RMID, nullptr);
    if (!segment_) refuse(std::strerror(errno));
    std::memcpy(segment_.get(), &name, sizeof name);
  }
  name = world.gather(name)[first];
  if (world.rank() != first) segment_.reset(attach(name.id));
  if (!segment_ && errno == ENOMEM) refuse(std::strerror(errno));
  if (!segment_ || std::memcmp(segment_.get(), &name, sizeof name) != 0) {
    throw Unsupported(
        "the ranks cannot share memory; give their containers one IPC namespace, or use another "
        "exchange");
  }
  world.vote();
  // A page lies near the core that first touches it.
  const Extent place = std::count(nodes.begin(), nodes.begin() + world.rank(), first);
  const volatile std::byte* const own = data() + bytes_per_rank * place;
  for (Extent at = 0; at < bytes_per_rank; at += 4096) [[maybe_unused]] const std::byte b = own[at];
}

struct ExportedMemory::Entry {
  Entry(const Communicator& world, std::shared_ptr<std::byte> exported)
      : memory(std::move(exported)), ranks(world.size()), counter(world, sizeof(int)) {}

  std::atomic_ref<int> ranks_done() const {
    return std::atomic_ref(*reinterpret_cast<int*>(counter.data()));
  }
  bool is_unmapped() const { return ranks_done() >= ranks; }

  std::shared_ptr<std::byte> memory;
  int ranks;
  SharedMemory counter;
};

// It is never destroyed, since at exit other ranks may still have its memory mapped.
std::list<ExportedMemory::Entry>& ExportedMemory::pending_ = *new std::list<Entry>;

ExportedMemory::ExportedMemory(const Communicator& world, std::shared_ptr<std::byte> memory) {
  held_.emplace_back(world, std::move(memory));
}

ExportedMemory::~ExportedMemory() {
  const Entry& own = held_.front();
  ++own.ranks_done();
  for (const system::Stopwatch waited; !own.is_unmapped() && waited.seconds() < 1;) {
    std::this_thread::yield();
  }
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  pending_.splice(pending_.end(), held_);
  pending_.remove_if([](const Entry& entry) { return entry.is_unmapped(); });
}

}  // namespace wingbeat::distributed
