#include <wingbeat/error.hpp>

#include "cuda/backend.hpp"
#include "cuda/system/library.hpp"
#include "support/conformance.hpp"

namespace wingbeat::test {
namespace {

class GpuBackend final : public Backend {
 public:
  bool is_emulated() const override { return false; }

  Replay capture(Stream stream, const std::function<void()>& work) override {
    constexpr int global_mode = 0;
    void* graph = nullptr;
    call("cuStreamBeginCapture_v2", stream.handle(), global_mode);
    try {
      work();
    } catch (...) {
      call("cuStreamEndCapture", stream.handle(), &graph);
      call("cuGraphDestroy", graph);
      throw;
    }
    call("cuStreamEndCapture", stream.handle(), &graph);
    void* made = nullptr;
    call("cuGraphInstantiateWithFlags", &made, graph, 0ULL);
    call("cuGraphDestroy", graph);
    int (*destroy)(void*) = nullptr;
    library_.bind(destroy, "cuGraphExecDestroy");
    return [this, executable = std::shared_ptr<void>(made, destroy)](Stream target) {
      call("cuGraphLaunch", executable.get(), target.handle());
    };
  }

  cuda::ContextObject* create_context() override {
    cuda::ContextObject* context = nullptr;
    call("cuCtxCreate_v2", &context, 0U, 0);
    cuda::driver().pop_context();
    return context;
  }
  void destroy_context(cuda::ContextObject* context) override { call("cuCtxDestroy_v2", context); }

 private:
  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    int (*function)(Arguments...) = nullptr;
    library_.bind(function, name);
    if (const int result = function(arguments...); result != 0) {
      throw DeviceError(std::string(name) + " gave error " + std::to_string(result));
    }
  }

  cuda::Library library_{"libcuda.so.1", "no NVIDIA driver was found"};
};

}  // namespace

Backend& backend() {
  cuda::gpu_engine(0);
  static GpuBackend once;
  return once;
}

ConformanceSetup conformance_setup() {
  if (const std::string reason = missing_backend(); !reason.empty()) {
    return {.target = nullptr, .skip_reason = reason};
  }
  return {.target = std::make_shared<DeviceTarget>(),
          .every_length_to = 14,
          .sampled_lengths = 70,
          .longest_length = 1 << 21,
          .random_problems = 105,
          .random_elements = 1 << 17};
}

}  // namespace wingbeat::test
