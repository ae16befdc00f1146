#include "distributed/trace.hpp"

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <mutex>

#ifdef WINGBEAT_HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

#include <wingbeat/mpi.hpp>

#include "core/text.hpp"
#include "distributed/communicator.hpp"

namespace wingbeat::distributed {
namespace {

using core::concat;

struct Event {
  const char* name;
  int stage;
  int chunk;
  long long start;
  long long end;
};

/// Bounds the memory of a trace that is never saved.
constexpr std::size_t most_events = std::size_t{1} << 20;

std::atomic<bool> recording{false};
std::atomic<long long> origin{0};
std::mutex events_mutex;
std::vector<Event> events;

long long now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::string microseconds(long long nanoseconds) {
  return concat(nanoseconds / 1000, ".", std::to_string(1000 + nanoseconds % 1000).substr(1));
}

/// One rank's elements of Chrome's `traceEvents`, each rank as a process.
std::string as_json(const std::vector<Event>& own, int rank) {
  std::string text = concat(rank > 0 ? ",\n" : "", R"({"ph":"M","name":"process_name","pid":)",
                            rank, R"(,"args":{"name":"rank )", rank, "\"}}");
  for (const Event& event : own) {
    text +=
        concat(",\n", R"({"ph":"X","name":")", event.name, R"(","pid":)", rank, R"(,"tid":0,"ts":)",
               microseconds(event.start), R"(,"dur":)", microseconds(event.end - event.start),
               R"(,"args":{)", event.stage < 0 ? "" : concat(R"("stage":)", event.stage),
               event.chunk < 0 ? "" : concat(R"(,"chunk":)", event.chunk), "}}");
  }
  return text;
}

}  // namespace

Span::Span(const char* name, int stage, int chunk)
    : name_(name), stage_(stage), chunk_(chunk), start_(recording ? now() - origin : -1) {
#ifdef WINGBEAT_HAS_NVTX
  nvtxRangePushA(name);
#endif
}

Span::~Span() {
#ifdef WINGBEAT_HAS_NVTX
  nvtxRangePop();
#endif
  if (start_ < 0) return;
  const std::scoped_lock lock(events_mutex);
  // The room was reserved, so this cannot throw.
  if (events.size() < events.capacity()) {
    events.push_back({name_, stage_, chunk_, start_, now() - origin});
  }
}

}  // namespace wingbeat::distributed

namespace wingbeat::mpi {

void start_trace(MPI_Comm communicator) {
  using namespace distributed;
  const Communicator world(communicator);
  world.agree([] {
    const std::scoped_lock lock(events_mutex);
    events.clear();
    events.reserve(most_events);
  });
  world.barrier();
  origin = now();
  recording = true;
}

void save_trace(const std::string& path, MPI_Comm communicator) {
  using namespace distributed;
  const Communicator world(communicator);
  std::string text;
  std::unique_ptr<std::FILE, void (*)(std::FILE*)> file(nullptr,
                                                        [](std::FILE* open) { std::fclose(open); });
  const auto refuse = [&] {
    throw IoError(concat("cannot write the trace ", core::quote(path), ": ", std::strerror(errno)));
  };
  world.agree([&] {
    if (!recording) throw InvalidArgument("there is no trace to save; call start_trace first");
    const std::scoped_lock lock(events_mutex);
    text = as_json(events, world.rank());
  });
  world.agree([&] {
    if (world.rank() != 0) return;
    file.reset(std::fopen(path.c_str(), "w"));
    if (!file) refuse();
  });

  if (world.rank() == 0) {
    std::fputs("{\"traceEvents\":[\n", file.get());
    std::fputs(text.c_str(), file.get());
    for (int peer = 1; peer < world.size(); ++peer) {
      MPI_Status status;
      int length = 0;
      check(MPI_Probe(peer, 0, world.handle(), &status));
      check(MPI_Get_count(&status, MPI_CHAR, &length));
      text.resize(length);
      check(MPI_Recv(text.data(), length, MPI_CHAR, peer, 0, world.handle(), MPI_STATUS_IGNORE));
      std::fputs(text.c_str(), file.get());
    }
    std::fputs("\n]}\n", file.get());
  } else {
    check(MPI_Ssend(text.data(), static_cast<int>(text.size()), MPI_CHAR, 0, 0, world.handle()));
  }
  world.agree([&] {
    if (file && (std::fflush(file.get()) != 0 || std::ferror(file.get()) != 0)) refuse();
  });
  recording = false;
  const std::scoped_lock lock(events_mutex);
  std::vector<Event>().swap(events);
}

}  // namespace wingbeat::mpi
