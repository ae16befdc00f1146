#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>

#include "support/conformance.hpp"
#include "worker/protocol.hpp"

namespace wingbeat::test {
namespace {

/// Plans and runs in an Arm process under qemu, on memory that is shared with it.
class QemuTarget : public Target {
 public:
  QemuTarget() {
    const int memory = memfd_create("wingbeat-neon", 0);
    std::array<int, 2> sockets{};
    if (memory < 0 || ftruncate(memory, shared_bytes) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
      throw std::runtime_error("the worker's memory or socket cannot be made");
    }
    shared_ = map_shared(memory);
    const std::string argument = std::to_string(memory);
    worker_ = fork();
    if (worker_ == 0) {
      dup2(sockets[1], STDIN_FILENO);
      // The baseline of ARMv8, which is also quicker to emulate than qemu's default.
      execl(QEMU, QEMU, "-cpu", "cortex-a53", "-U", "WINGBEAT_ISA", WORKER, argument.c_str(),
            nullptr);
      _exit(127);
    }
    socket_ = sockets[0];
    close(sockets[1]);
    close(memory);
  }

  ~QemuTarget() override {
    close(socket_);
    waitpid(worker_, nullptr, 0);
    munmap(shared_, shared_bytes);
  }

  std::string architecture() { return ask({}).text.data(); }

  Transform plan(const Problem& problem, const PlanOptions& options) override {
    problem.input_size();  // Throws here, where the error keeps its type, if the problem is bad.
    Message request;
    request.may_overwrite_input = options.may_overwrite_input;
    request.set_text(problem.to_string());
    const auto execute = [this, request](const View& input, const View& output,
                                         std::span<std::byte> workspace) {
      Message call = request;
      call.input = {offset_of(input.data()), offset_of(input.imaginary_data()), input.size()};
      call.output = {offset_of(output.data()), offset_of(output.imaginary_data()), output.size()};
      call.workspace = offset_of(workspace.data());
      call.workspace_bytes = workspace.size();
      ask(call, Message::Verb::execute);
    };
    return {ask(request, Message::Verb::plan).workspace_bytes, execute, [this, request] {
              return std::string(ask(request, Message::Verb::explain).text.data());
            }};
  }

  std::byte* allocate(std::size_t bytes) override {
    if (live_allocations_ == 0) used_ = sizeof(Message);
    if (bytes > shared_bytes - used_) throw std::bad_alloc();
    std::byte* memory = shared_ + used_;
    used_ += (bytes + 255) / 256 * 256;
    ++live_allocations_;
    return memory;
  }

  void free(std::byte* /*memory*/) noexcept override { --live_allocations_; }

 private:
  std::ptrdiff_t offset_of(const void* address) const {
    return address == nullptr ? 0 : static_cast<const std::byte*>(address) - shared_;
  }

  const Message& ask(const Message& request, Message::Verb verb = Message::Verb::identify) {
    Message& message = *new (shared_) Message(request);
    message.verb = verb;
    char turn = 0;
    if (send(socket_, &turn, 1, MSG_NOSIGNAL) != 1 || read(socket_, &turn, 1) != 1) {
      throw std::runtime_error("the worker has died");
    }
    if (message.failed) throw std::runtime_error(message.text.data());
    return message;
  }

  std::byte* shared_ = nullptr;
  pid_t worker_ = 0;
  int socket_ = -1;
  std::size_t used_ = 0;
  int live_allocations_ = 0;
};

TEST(Neon, IsWhatTheWorkerRuns) { EXPECT_EQ(QemuTarget().architecture(), "neon"); }

}  // namespace

ConformanceSetup conformance_setup() {
  return {.target = std::make_shared<QemuTarget>(),
          .both_precisions_to = 1024,
          .runs_every_length_twice = false,
          .sampled_lengths = 24,
          .longest_length = Extent{1} << 19,
          .random_problems = 1000,
          .random_elements = Extent{1} << 14,
          .largest_case = Extent{1} << 22};
}

}  // namespace wingbeat::test
