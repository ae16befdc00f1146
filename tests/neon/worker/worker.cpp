// Runs plans for the suite. Its standard input is the socket, and its argument the descriptor of
// the shared memory.

#include <unistd.h>

#include <exception>
#include <optional>
#include <string>

#include <wingbeat/wingbeat.hpp>

#include "protocol.hpp"

namespace wingbeat::test {
namespace {

class Worker {
 public:
  explicit Worker(int descriptor) : shared_(map_shared(descriptor)) {}

  void answer() {
    auto& message = *reinterpret_cast<Message*>(shared_);
    message.failed = false;
    try {
      message.set_text(act_on(message));
    } catch (const std::exception& error) {
      message.failed = true;
      message.set_text(error.what());
    }
  }

 private:
  std::string act_on(Message& message) {
    if (message.verb == Message::Verb::identify) return devices().front().architecture;

    const Problem problem = Problem::parse(message.text.data());
    if (message.verb == Message::Verb::plan || !plan_ || plan_->problem() != problem) {
      plan_.emplace(problem, PlanOptions{.may_overwrite_input = message.may_overwrite_input});
    }
    if (message.verb == Message::Verb::plan) message.workspace_bytes = plan_->workspace_bytes();
    if (message.verb == Message::Verb::execute) {
      plan_->execute(view_of(message.input, problem.input_type()),
                     view_of(message.output, problem.output_type()),
                     {.workspace = {shared_ + message.workspace, message.workspace_bytes}});
    }
    return message.verb == Message::Verb::explain ? plan_->explain() : "";
  }

  View view_of(const SharedView& view, ElementType type) const {
    const auto at = [&](std::ptrdiff_t offset, ElementType its_type) {
      return View(shared_ + offset, its_type, view.size, MemorySpace::host);
    };
    if (view.imaginary == 0) return at(view.data, type);
    const ElementType part =
        type == ElementType::complex64 ? ElementType::float32 : ElementType::float64;
    return View::split(at(view.data, part), at(view.imaginary, part));
  }

  std::byte* shared_;
  std::optional<Plan> plan_;
};

}  // namespace
}  // namespace wingbeat::test

int main(int count, char** arguments) {
  if (count != 2) return 2;
  wingbeat::test::Worker worker(std::stoi(arguments[1]));
  for (char turn = 0; read(STDIN_FILENO, &turn, 1) == 1;) {
    worker.answer();
    if (write(STDIN_FILENO, &turn, 1) != 1) return 1;
  }
}
