// wingbeat-opencl-sources FOLDER SEED COUNT [PROBLEM...]
//
// Writes the kernels of seeded problems, and of those that are named, as they would be planned for
// a large GPU with the limits of opencl:0. A compiler can then try them without that GPU.

#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include <wingbeat/error.hpp>

#include "emulator/emulator.hpp"
#include "gpu/opencl/driver/devices.hpp"
#include "gpu/opencl/opencl.hpp"
#include "gpu/runtime/registry.hpp"
#include "support/random.hpp"

namespace wingbeat::test {
namespace {

std::string stem;
int written = 0;

class WritingBackend final : public emulator::Emulator {
 public:
  using Emulator::Emulator;

  const gpu::OwnKernels* own_kernels() const override { return &gpu::opencl::kernel_set; }
  std::string compiler_identity() override { return "the text itself"; }
  std::string compile(const std::string& text, int /*architecture*/,
                      const std::atomic<bool>& /*stop*/) override {
    return text;
  }
  gpu::LoadedKernel load(const std::string& image, int /*shared_bytes*/,
                         const gpu::Limits& /*limits*/) override {
    const std::string path = stem + "." + std::to_string(written++) + ".cl";
    if (!(std::ofstream(path) << image)) throw IoError("cannot write " + path);
    return {};
  }
  void launch(void* /*function*/, const gpu::Launch& /*shape*/, const void* /*arguments*/,
              std::size_t /*bytes*/, Stream /*stream*/) override {}
};

void write_sources(const std::vector<std::string>& words) {
  constexpr int multiprocessors = 128;
  gpu::Limits limits = gpu::opencl::limits_of(0);
  limits.bytes_per_second *= static_cast<double>(multiprocessors) / limits.multiprocessors;
  limits.multiprocessors = multiprocessors;
  gpu::install_backend(std::make_unique<WritingBackend>(std::vector{limits}), Device::Type::opencl);

  std::vector<Problem> problems;
  problems.reserve(std::stoul(words.at(2)));
  for (std::uint64_t i = 0; i < std::stoul(words.at(2)); ++i)
    problems.push_back(random_case(std::stoul(words[1]) + i, Extent{1} << 22, i % 8 == 7).problem);
  for (std::size_t i = 3; i < words.size(); ++i) problems.push_back(Problem::parse(words[i]));
  for (const Problem& problem : problems) {
    stem = words[0] + "/" + problem.to_string();
    const Plan plan(problem, {.device = Device::opencl()});
  }
}

}  // namespace
}  // namespace wingbeat::test

int main(int argc, char** argv) {
  try {
    wingbeat::test::write_sources({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "wingbeat-opencl-sources FOLDER SEED COUNT [PROBLEM...]: " << error.what() << "\n";
    return 1;
  }
}
