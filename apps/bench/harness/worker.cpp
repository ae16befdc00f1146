#include "bench/harness/worker.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

namespace wingbeat::bench {
namespace {

constexpr int cannot_execute = 127;

std::vector<std::string> environment_with(const Fields::Map& overrides) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!overrides.contains(split(*entry, "=").front())) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : overrides) entries.push_back(join({name, value}, "="));
  return entries;
}

pid_t spawn(const Library& library, int socket) {
  std::string program = library.worker.string();
  const std::array<char*, 2> arguments{program.data(), nullptr};
  auto entries = environment_with(library.environment);
  std::vector<char*> environment(entries.size() + 1);
  for (std::size_t i = 0; i < entries.size(); ++i) environment[i] = entries[i].data();

  const pid_t process = fork();
  if (process != 0) return process;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(socket, worker_descriptor);
  fcntl(worker_descriptor, F_SETFD, 0);
  if (library.silent) dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
  // What a library prints must not land among the results.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  execve(arguments[0], arguments.data(), environment.data());
  _exit(cannot_execute);
}

}  // namespace

WorkerProcess::~WorkerProcess() {
  if (process_ > 0) reap();
}

void WorkerProcess::launch() {
  if (process_ > 0 || description_.has("error")) return;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "socketpair");
  }
  channel_ = std::make_unique<WorkerChannel>(ends[0]);
  const system::Descriptor far_end(ends[1]);
  process_ = spawn(library_, ends[1]);
  if (process_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
  channel_->send(Fields(library_.options).set("op", "open"));
}

void WorkerProcess::open() {
  if (description_.has("error")) throw WorkerError(description_.text("error"));
  launch();
  description_ = receive();
  is_open_ = true;
  // An idle pool of threads spins for a while, which would slow the next library's turn.
  pauses_ = description_.text("device_type") == "cpu" && description_.integer("threads", 1) > 1;
}

const Fields& WorkerProcess::description() {
  if (description_.entries().empty()) {
    try {
      open();
    } catch (const WorkerError& error) {
      description_.set("error", error.what());
    }
  }
  return description_;
}

Fields WorkerProcess::call(const std::string& op, Fields request) {
  if (!is_open_) open();
  if (pauses_) kill(process_, SIGCONT);
  channel_->send(request.set("op", op));
  return receive();
}

Fields WorkerProcess::receive() {
  const auto answer = channel_->receive(library_.timeout_seconds);
  if (!answer) {
    const bool hung = !channel_->is_closed();
    const std::string ending = reap();
    throw WorkerError(hung ? "the worker gave no answer in time; --timeout allows longer" : ending);
  }
  if (pauses_) kill(process_, SIGSTOP);
  if (answer->has("fatal")) reap();
  if (answer->has("error")) throw WorkerError(answer->text("error"), answer->has("unsupported"));
  return *answer;
}

double WorkerProcess::close() {
  if (!is_open_) return 0;
  double seconds = 0;
  try {
    seconds = call("close").number("context_seconds");
  } catch (const WorkerError&) {
    // Every result is in by now, and a crash on the way out spoils none.
  }
  if (process_ > 0) reap();
  return seconds;
}

std::string WorkerProcess::reap() {
  // A process that is already ending keeps its own status.
  kill(process_, SIGKILL);
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  process_ = -1;
  is_open_ = false;
  pauses_ = false;
  channel_.reset();
  if (WIFSIGNALED(status)) return std::string("the worker crashed: ") + strsignal(WTERMSIG(status));
  if (WEXITSTATUS(status) == cannot_execute) {
    return "the worker could not be loaded; a shared library may be missing";
  }
  return "the worker exited with status " + std::to_string(WEXITSTATUS(status));
}

Fields probe(Library library) {
  library.silent = true;
  return WorkerProcess(std::move(library)).description();
}

Fields request_for(const Transform& transform) {
  return Fields()
      .set("problem", transform.to_string())
      .set_number("may_overwrite_input", transform.may_overwrite_input ? 1 : 0);
}

}  // namespace wingbeat::bench
