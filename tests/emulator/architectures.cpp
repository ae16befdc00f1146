#include "emulator/architectures.hpp"

#include <algorithm>
#include <array>
#include <string>

#include <wingbeat/error.hpp>

namespace wingbeat::emulator {
namespace {

struct Model {
  std::string_view architecture;
  const char* name;
  int multiprocessors;
  int threads_per_multiprocessor;
  int blocks_per_multiprocessor;
  int shared_kib_per_multiprocessor;
  int double_slowdown;
  std::size_t l2_mib;
  std::size_t memory_gib;
  double gigabytes_per_second;
  double gigahertz;
};

constexpr std::array<Model, 8> models{{
    {"75", "T4", 40, 1024, 16, 64, 32, 4, 15, 320, 1.59},
    {"86", "RTX 3090", 82, 1536, 16, 100, 64, 6, 24, 936, 1.695},
    {"90", "H100", 132, 2048, 32, 228, 2, 50, 79, 3352, 1.98},
    {"120", "RTX 5090", 170, 1536, 24, 100, 64, 96, 31, 1792, 2.407},
    {"gfx90a", "MI210", 104, 2048, 16, 64, 2, 8, 64, 1638, 1.7},
    {"gfx942", "MI300X", 304, 2048, 16, 64, 2, 4, 192, 5300, 2.1},
    {"gfx1100", "RX 7900 XTX", 48, 2048, 16, 64, 32, 6, 24, 960, 2.5},
    {"gfx1201", "RX 9070 XT", 32, 2048, 16, 64, 32, 8, 16, 640, 2.97},
}};

}  // namespace

gpu::Limits limits_of(int architecture) { return limits_of(std::to_string(architecture)); }

gpu::Limits limits_of(const std::string& name) {
  const auto* model = std::ranges::find(models, name, &Model::architecture);
  if (model == models.end()) {
    throw InvalidArgument("the emulator has no architecture " + name +
                          "; use 75, 86, 90, 120, gfx90a, gfx942, gfx1100 or gfx1201");
  }
  const bool is_amd = name.starts_with("gfx");
  const int architecture = is_amd ? std::stoi(name.substr(3), nullptr, 16) : std::stoi(name);
  const bool has_clusters = !is_amd && architecture >= 90;
  const int shared_bytes = model->shared_kib_per_multiprocessor * 1024;
  const int reserved_bytes = !is_amd && architecture >= 80 ? 1024 : 0;
  return {.name = std::string("emulated ") + model->name,
          .device = is_amd ? Device::hip() : Device::cuda(),
          .architecture = architecture,
          .target = is_amd ? name : "sm_" + name,
          .warp_lanes = name.starts_with("gfx9") ? 64 : 32,
          .multiprocessors = model->multiprocessors,
          .threads_per_block = 1024,
          .threads_per_multiprocessor = model->threads_per_multiprocessor,
          .blocks_per_multiprocessor = model->blocks_per_multiprocessor,
          .registers_per_multiprocessor = is_amd ? 131072 : 65536,
          .shared_bytes_per_block = shared_bytes - reserved_bytes,
          .shared_bytes_per_multiprocessor = shared_bytes,
          .reserved_shared_bytes = reserved_bytes,
          .blocks_per_cluster = has_clusters ? 8 : 1,
          .overlaps_launches = has_clusters,
          .prefetches = has_clusters,
          .largest_radix = is_amd ? 32 : 64,
          .double_slowdown = model->double_slowdown,
          .l2_bytes = model->l2_mib << 20,
          .shares_l2 = name != "gfx942",
          .memory_bytes = model->memory_gib << 30,
          .bytes_per_second = 1e9 * model->gigabytes_per_second,
          .cycles_per_second = 1e9 * model->gigahertz};
}

gpu::Limits cut_down(gpu::Limits limits, int multiprocessors) {
  const double share = static_cast<double>(multiprocessors) / limits.multiprocessors;
  limits.multiprocessors = multiprocessors;
  limits.l2_bytes = static_cast<std::size_t>(share * static_cast<double>(limits.l2_bytes));
  limits.bytes_per_second *= share;
  return limits;
}

}  // namespace wingbeat::emulator
