#include "cuda/backend.hpp"
#include "emulator/emulator.hpp"
#include "support/conformance.hpp"

namespace wingbeat::test {
namespace {

class EmulatedBackend final : public Backend {
 public:
  bool is_emulated() const override { return true; }

  Replay capture(Stream stream, const std::function<void()>& work) override {
    emulator_.begin_capture(stream);
    try {
      work();
    } catch (...) {
      emulator_.end_capture(stream);
      throw;
    }
    return [this, graph = emulator_.end_capture(stream)](Stream target) {
      emulator_.launch_graph(graph, target);
    };
  }

  cuda::ContextObject* create_context() override { return emulator_.create_context(0); }
  void destroy_context(cuda::ContextObject* context) override {
    emulator_.destroy_context(context);
  }

 private:
  emulator::Emulator& emulator_ =
      emulator::install_emulator({emulator::limits_of(90), emulator::limits_of(75)});
};

}  // namespace

Backend& backend() {
  static EmulatedBackend once;
  return once;
}

// Nearly every problem costs a run of the host's compiler.
ConformanceSetup conformance_setup() {
  backend();
  return {.target = std::make_shared<DeviceTarget>(),
          .every_length_to = 3,
          .sampled_lengths = 12,
          .longest_length = 1 << 15,
          .random_problems = 21,
          .random_elements = 1 << 12,
          .largest_case = 1 << 19};
}

}  // namespace wingbeat::test
