// A worker process: one client, which answers the benchmark's requests until the channel closes.

#include <dlfcn.h>
#include <sched.h>
#include <sys/stat.h>

#include <cstdio>
#include <filesystem>

#include "bench/common/channel.hpp"
#include "bench/worker/client.hpp"
#include "bench/worker/round_trip.hpp"
#include "bench/worker/steady_state.hpp"
#include "system/libraries.hpp"

namespace wingbeat::bench {

std::string library_file(const char* symbol) {
  const std::string file = system::file_of(dlsym(RTLD_DEFAULT, symbol));
  std::error_code error;
  const auto path = std::filesystem::canonical(file, error);
  return error ? file : path.string();
}

std::vector<std::pair<Index, Index>> loop_offsets(const Transform& transform,
                                                  const std::vector<Dimension>& loops) {
  const auto in_bytes = static_cast<Index>(transform.input().element_bytes());
  const auto out_bytes = static_cast<Index>(transform.output().element_bytes());
  std::vector<std::pair<Index, Index>> offsets(1);
  for (const Dimension& loop : loops) {
    for (const auto& [in, out] : std::exchange(offsets, {})) {
      for (Index i = 0; i < loop.length; ++i) {
        offsets.emplace_back(in + i * loop.input_stride * in_bytes,
                             out + i * loop.output_stride * out_bytes);
      }
    }
  }
  return offsets;
}

namespace {

class Session {
 public:
  Fields answer(const Fields& request) {
    const std::string op = request.text("op");
    if (op == "open") return open(request);
    if (op == "close") return close();
    if (op == "pin") return pin(request);
    if (op == "devices") return Fields().set("devices", client_->backend().list_devices());
    if (op == "check") return steady_->check(request);
    if (op == "time") return steady_->time(request);
    if (op == "energy") return steady_->energy(request);

    Transform transform = Transform::parse(request.text("problem"));
    transform.may_overwrite_input = request.integer("may_overwrite_input") != 0;
    if (!transform.is_plain() && !client_->knows_layouts()) {
      throw Unsupported("this client takes no strides, axes or halfcomplex data");
    }
    if (op == "prepare") return steady_->prepare(transform);
    if (op == "plan") return plan_only(transform);
    if (op == "round_trip") return round_trip(*client_, transform, request.number("error_bound"));
    throw std::invalid_argument("unknown request '" + op + "'");
  }

  /// After a fault in a kernel, a GPU refuses all further work from this process.
  bool is_usable() noexcept {
    try {
      if (client_) client_->backend().synchronize();
      return client_ != nullptr;
    } catch (const std::exception&) {
      return false;
    }
  }

 private:
  Fields open(const Fields& options) {
    const system::Stopwatch clock;
    client_ = make_client(options);
    const double seconds = clock.seconds();
    const std::string used = client_->describe().text("instruction_set");
    if (options.has("isa") && used.find("512") != std::string::npos) {
      client_.reset();
      throw std::runtime_error("it cannot be held to AVX2, and uses " + used +
                               "; give path= a build without AVX-512");
    }
    steady_ = std::make_unique<SteadyState>(*client_);
    return client_->describe()
        .add_defaults(client_->backend().describe())
        .set_number("context_seconds", seconds);
  }

  Fields close() {
    steady_.reset();
    const system::Stopwatch clock;
    client_.reset();
    return Fields().set_number("context_seconds", clock.seconds());
  }

  static Fields pin(const Fields& request) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(static_cast<std::size_t>(request.integer("core")), &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    return {};
  }

  Fields plan_only(const Transform& transform) {
    Buffer input(client_->backend());
    Buffer output(client_->backend());
    if (!client_->describe().has("disk_cache")) {
      input.reserve(transform.input().bytes());
      if (!transform.in_place) output.reserve(transform.output().bytes());
    }
    client_->forget();
    const system::Stopwatch clock;
    const auto plan =
        client_->plan(transform, input.data(), transform.in_place ? input.data() : output.data());
    client_->backend().synchronize();
    return Fields().set_number("seconds", clock.seconds());
  }

  std::unique_ptr<Client> client_;
  std::unique_ptr<SteadyState> steady_;
};

void serve(WorkerChannel& channel) {
  Session session;
  while (const auto request = channel.receive()) {
    Fields answer;
    try {
      answer = session.answer(*request);
    } catch (const Unsupported& error) {
      answer.set("error", error.what()).set("unsupported", "1");
    } catch (const std::exception& error) {
      answer.set("error", error.what());
      if (!session.is_usable()) answer.set("fatal", "1");
    }
    channel.send(answer);
  }
}

}  // namespace
}  // namespace wingbeat::bench

int main() {
  using namespace wingbeat::bench;
  struct stat status {};
  if (fstat(worker_descriptor, &status) != 0 || !S_ISSOCK(status.st_mode)) {
    std::fputs("This is a worker of wingbeat-bench, which starts it when it is needed.\n", stderr);
    return 2;
  }
  WorkerChannel channel(worker_descriptor);
  serve(channel);
}
