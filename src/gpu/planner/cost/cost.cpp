#include "gpu/planner/cost/cost.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "gpu/planner/cost/weights.hpp"

// The blocks on a multiprocessor go in waves. A wave takes as long as the slowest of three things:
// its share of the memory traffic that misses L2, its work in the multiprocessor, and one block
// from start to end. Since these never overlap perfectly, each maximum is a soft one.
// tools/fit_gpu_cost.py has the same formula.

namespace wingbeat::gpu {
namespace {

constexpr double copy_efficiency = 0.88;
/// The host cannot launch kernels faster than this.
constexpr double launch_seconds = 2.5e-6;
/// What the fastest kernels move to and from L2 in a cycle of each multiprocessor.
constexpr double l2_bytes_per_cycle = 20;
constexpr int sector = 32;

double soft_max(double a, double b, double c = 0, double d = 0) {
  return std::sqrt(a * a + b * b + c * c + d * d);
}

/// The sectors or cache lines that a block's warps touch.
double touched(const Access& access, int unit) {
  const int slack = unit - std::min({access.warp_alignment, access.warp_run, unit});
  return access.bytes / access.warp_run * (access.warp_run + slack) / unit;
}

double read_bytes(const Access& access) {
  // A tile whose rows are far apart touches a page for each.
  const double far = std::clamp(std::ilogb(access.reach) - 21, 0, 8) / 8.0;
  return access.bytes *
         (1 + (weights::read_overhead + weights::far_read_overhead * far) / access.tile_run);
}

/// The share of its accesses that go to device memory, for a kernel that touches so many bytes.
double miss_rate(double bytes, const Limits& limits) {
  const double load = bytes / (weights::l2_share * static_cast<double>(limits.l2_bytes));
  return 1 - 1 / (1 + load * load * load * load);
}

double miss_rate(const TripProblem& trip, const ResourceUse& use, const Limits& limits) {
  return miss_rate(use.blocks * (use.input.bytes + use.output.bytes) / (trip.is_in_place() ? 2 : 1),
                   limits);
}

/// The cache lines that a block asks for, and the sectors that it writes only in part.
struct Requests {
  double loads;
  double stores;
  double partial_sectors;
};

/// A block's cycles in each part of a multiprocessor, and from its start to its end if it is alone.
struct BlockCycles {
  BlockCycles(const TripProblem& trip, int cluster, const ResourceUse& use, const Limits& limits,
              const Requests& requests, double misses) {
    const double slowdown = trip.precision == Precision::f64 ? limits.double_slowdown : 1;
    const double fetches = use.fetches_from_cluster ? 1 : 0;
    issue = weights::instruction * (1 + weights::long_code * use.longest_thread / 1000) *
            std::max(use.arithmetic * slowdown, use.arithmetic + use.other_instructions);
    pipe = (weights::shared_line * use.shared_traffic + weights::table_line * use.table_traffic) /
               cache_line +
           weights::load_request * requests.loads;
    link = weights::read_line * requests.loads + weights::written_line * requests.stores +
           weights::written_sector * use.output.bytes / sector +
           weights::partial_sector * requests.partial_sectors +
           weights::sent_sector * (cluster - 1) / cluster * (use.convolves ? 2 : 1) *
               std::max(use.input.bytes, use.output.bytes) / sector;
    alone = weights::memory_latency * misses + weights::barrier * use.barriers +
            (cluster > 1 ? weights::cluster_exchange : 0) + weights::cluster_fetch * fetches +
            weights::own_work * (issue + pipe) + weights::own_link * link +
            weights::own_instruction * use.longest_thread;
  }

  double work() const { return soft_max(issue, pipe, link, weights::block_start); }

  double issue;
  double pipe;
  double link;
  double alone;
};

/// A maximum that is less soft.
double sharp_max(double a, double b) { return std::sqrt(soft_max(a * a, b * b)); }

double seconds_of(double cycles, const Limits& limits) {
  return sharp_max(launch_seconds, (weights::kernel_start + cycles) / limits.cycles_per_second);
}

double memory_cycles(double bytes, const Limits& limits) {
  return bytes * limits.cycles_per_second / (copy_efficiency * limits.bytes_per_second);
}

}  // namespace

double floor_seconds(double bytes, const Limits& limits) {
  const double in_memory = memory_cycles(bytes, limits);
  const double in_l2 = std::min(in_memory, bytes / (l2_bytes_per_cycle * limits.multiprocessors));
  return seconds_of(std::max(miss_rate(bytes / 2, limits) * in_memory, in_l2), limits);
}

double predict_seconds(const TripProblem& trip, const KernelConfig& config, const ResourceUse& use,
                       const Limits& limits) {
  const Access& output = use.output;
  const int cluster = config.tile.blocks;
  const double multiprocessors = limits.multiprocessors;
  const double each = std::ceil(use.blocks / multiprocessors);
  const double together = std::min<double>(config.resident, each);

  const Requests requests{touched(use.input, cache_line), touched(output, cache_line),
                          2 * (touched(output, sector) - output.bytes / sector)};
  const double l1_kib = std::max(256 - together * (use.shared_bytes / 1024.0 + 1), 24.0);
  const double bytes =
      (read_bytes(use.input) + output.bytes * (1 + weights::write_overhead / output.tile_run)) *
          weights::memory * (1 + weights::small_l1 / l1_kib) +
      weights::partial_sector_bytes * requests.partial_sectors;
  const double misses = miss_rate(trip, use, limits);
  const double memory =
      memory_cycles(misses * bytes * std::min(multiprocessors, use.blocks), limits);

  const BlockCycles block(trip, cluster, use, limits, requests, misses);
  const double last = config.tile.digits[config.tile.stages - 1].radix / 32.0;
  const double working_warps =
      together * (use.arithmetic + use.other_instructions) / use.longest_thread;
  const double work = block.work() * (1 + weights::few_warps / working_warps) *
                      (1 + weights::large_radix * use.large_radices) *
                      (config.tile.real ? 1 + weights::last_real_radix * last * last : 1);
  const double stranded = weights::stranded * std::max(cluster - 2, 0) / (6 * config.resident) *
                          std::min(use.blocks / (multiprocessors * config.resident), 1.0);
  const double busy = soft_max(together * work, block.alone) * (1 + stranded) *
                      (config.tile.real && config.resident == 1 ? 1 + weights::lone_real_block : 1);
  const double waves = each / together;
  return seconds_of(waves * sharp_max(together * memory, busy) +
                        weights::first_wave * together * block.link +
                        weights::last_wave * std::min(waves - 1, 1.0) * block.alone,
                    limits);
}

bool gains_by_prefetching(const TripProblem& trip, const KernelConfig& config,
                          const Limits& limits) {
  constexpr int few_blocks = 3;
  constexpr double busy_share = 0.8;
  const auto bytes = static_cast<double>(trip.span(false) * trip.element_bytes(false));
  if (!limits.prefetches || bytes < static_cast<double>(limits.l2_bytes) ||
      std::abs(bytes / trip.traffic(false) - 1) > 0.1) {
    return false;
  }
  const Access input = access_of(trip, config, false);
  if (input.reach > 1.1 * input.bytes * config.tile.blocks) return false;
  Limits free_memory = limits;
  free_memory.bytes_per_second = std::numeric_limits<double>::infinity();
  const ResourceUse use = resource_use(trip, config, input, access_of(trip, config, true));
  // The prediction leaves out that mirrored loads ask for most cache lines twice.
  const bool mirrors = trip.input.embedding == Embedding::half_spectrum && config.tile.stages > 2;
  return config.resident <= few_blocks || mirrors ||
         predict_seconds(trip, config, use, free_memory) > busy_share * config.seconds;
}

double least_seconds(const TripProblem& trip, const KernelConfig& config, const Limits& limits) {
  const ResourceUse use = least_use(trip, config);
  const BlockCycles block(trip, config.tile.blocks, use, limits,
                          {use.input.bytes / cache_line, use.output.bytes / cache_line, 0},
                          miss_rate(trip, use, limits));
  const double each = std::ceil(use.blocks / limits.multiprocessors);
  return seconds_of(soft_max(each * block.work(), block.alone) + weights::first_wave * block.link,
                    limits);
}

}  // namespace wingbeat::gpu
