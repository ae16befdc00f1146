#pragma once

#include <string>
#include <vector>

#include "cuda/system/nvrtc.hpp"
#include "emulator/emulator.hpp"

namespace wingbeat::test {

/// What NVRTC made of one kernel.
struct CompiledKernel {
  int registers = 0;
  int stack_bytes = 0;
  int spilled_bytes = 0;
  /// The processor time of the compile, even where this came from the disk cache.
  double seconds = 0;
  std::string text;
  std::string cubin;
};

/// A driver that compiles with the real NVRTC and runs nothing, so that a planner can be shown a
/// GPU that is not there. The planner sees each kernel's true registers and stack.
class CompileOnlyDriver final : public emulator::Emulator {
 public:
  /// Throws DeviceError where there is no NVRTC.
  explicit CompileOnlyDriver(const std::vector<cuda::Limits>& devices);

  /// The kernels that the calling thread has loaded since it last asked.
  static std::vector<CompiledKernel> take_loaded();

  std::string compiler_identity() override { return "report " + nvrtc_.identity(); }
  std::string compile(const std::string& text, int architecture) override;
  cuda::LoadedKernel load(const std::string& image, int shared_bytes,
                          const cuda::Limits& limits) override;
  void unload(cuda::ModuleObject* /*module*/) noexcept override {}
  void launch(cuda::FunctionObject* function, const cuda::Launch& shape, const void* arguments,
              std::size_t bytes, Stream stream) override;

 private:
  cuda::Nvrtc nvrtc_;
};

}  // namespace wingbeat::test
