#include "gpu/planner/cost/resource_use.hpp"

#include <algorithm>
#include <cstdlib>
#include <initializer_list>

#include "core/factor.hpp"
#include "gpu/planner/configure/radices.hpp"
#include "wingbeat/kernel/detail/butterfly.hpp"

namespace wingbeat::gpu {
namespace {

namespace wk = kernel::detail;

/// Indices in memory, of which some may lie end to end.
class Extents {
 public:
  void add(Extent size, Extent stride) {
    if (size > 1) entries_[count_++] = {size, std::abs(stride)};
  }

  /// The elements of the longest run from stride 1, up to `enough`; `others` gathers the bits of
  /// the strides that are not part of it.
  Extent run(Extent enough, Extent& others) const {
    Extent length = 1;
    for (int i = 0; i < count_ && length < enough; ++i) {
      if (entries_[i].stride != length) continue;
      length *= entries_[i].size;
      i = -1;
    }
    for (int i = 0; i < count_; ++i) {
      if (entries_[i].stride >= length) others |= entries_[i].stride;
    }
    return length;
  }

  double reach() const {
    double total = 1;
    for (int i = 0; i < count_; ++i) {
      total += static_cast<double>(entries_[i].size - 1) * static_cast<double>(entries_[i].stride);
    }
    return total;
  }

 private:
  struct Entry {
    Extent size;
    Extent stride;
  };

  Entry entries_[wk::max_stages + 1] = {};
  int count_ = 0;
};

int alignment(Extent stride_bits, int element_bytes) {
  const Extent bits = stride_bits * element_bytes | cache_line;
  return static_cast<int>(bits & -bits);
}

int warps(int threads) { return wk::divide_up(threads, warp_lanes); }

double bytes_of_block(const TripProblem& trip, const wk::Tile& tile, bool on_output) {
  return trip.traffic(on_output) / static_cast<double>(trip.lines()) * tile.lines() / tile.blocks;
}

double blocks_of(const TripProblem& trip, const wk::Tile& tile) {
  return static_cast<double>(core::ceil_div(trip.lines(), tile.lines()) * tile.blocks);
}

bool convolves(const TripProblem& trip, const KernelConfig& config) {
  return trip.pass == Pass::convolve || config.method != Method::direct;
}

/// The instructions that an embedding adds for each element.
double operator_instructions(const TripProblem& trip, const KernelConfig& config, bool on_output) {
  if (config.method == Method::rader) return 3;
  if (config.method == Method::bluestein) return 5;
  const Embedding embedding = trip.side(on_output).embedding;
  if (embedding == Embedding::half_spectrum) return 2;
  return embedding == Embedding::none ? 0 : 45;
}

int estimate_registers(const TripProblem& trip, const KernelConfig& config) {
  const wk::Tile& tile = config.tile;
  const int words = trip.precision == Precision::f32 ? 2 : 4;
  const bool there_and_back = convolves(trip, config);
  const int loading = trip.pass == Pass::backward && !there_and_back ? tile.stages - 1 : 0;
  const int storing = trip.pass == Pass::forward && !there_and_back ? tile.stages - 1 : 0;
  int most = 0;
  for (int s = 0; s < tile.stages; ++s) {
    const bool holds_all = s == loading || (s == storing && config.staged_output);
    const bool twiddled = tile.frequency_weight(s) * tile.carried[tile.digits[s].axis] > 1;
    const bool is_prime = wk::smallest_prime_factor(tile.digits[s].radix) == tile.digits[s].radix;
    const int values = tile.kept(s) * (holds_all ? tile.rounds(s) : 1);
    // While mirrored loads on several axes are in flight, each butterfly keeps its place.
    const bool mirrors =
        s == loading && trip.axes.size() > 1 && trip.input.embedding == Embedding::half_spectrum;
    const int places = mirrors ? 2 * tile.rounds(s) : 0;
    most = std::max(
        most, words * (values + (twiddled ? 5 : 2) + (is_prime ? tile.kept(s) / 4 : 0)) + places);
  }
  if (config.staged_input) {
    const int each = wk::divide_up(staged_elements(trip, config, false), tile.threads);
    most = std::max(most, each * (trip.input.format == Format::real ? words / 2 : words));
  }
  return most + (there_and_back ? 14 + 6 * words : 14) + (tile.blocks > 1 ? 6 : 0);
}

void add_stages(ResourceUse& use, const TripProblem& trip, const KernelConfig& config) {
  const wk::Tile& tile = config.tile;
  const bool is_double = trip.precision == Precision::f64;
  const auto element = static_cast<double>(core::complex_bytes(trip.precision));
  const int passes = convolves(trip, config) ? 2 : 1;
  for (int s = 0; s < tile.stages; ++s) {
    const int radix = tile.digits[s].radix;
    const int seeds = wk::seed_count(radix);
    if (radix > 32) use.large_radices += 1.0 / tile.stages;
    const int count = wk::divide_up(tile.butterflies(s), s == 0 ? tile.blocks : 1);
    const double active = warps(count);
    double arithmetic = butterfly_instructions(radix) * (tile.real && s == 0 ? 0.45 : 1);
    double other = 8 + 3 * tile.stages + 2 * tile.kept(s);
    if (s == 0 && trip.right_angle && tile.carried[0] == 4) {
      arithmetic += 2 * radix;
    } else if (tile.frequency_weight(s) * tile.carried[tile.digits[s].axis] > 1) {
      arithmetic += 8 * (radix - 1) - 4 * seeds;
      if (config.tabled && tile.has_table(s)) {
        other += seeds + 2;
        use.table_traffic += passes * active * warp_lanes * seeds * element;
      } else {
        arithmetic += seeds * (is_double ? 17 : 10);
        other += seeds * (is_double ? 8 : 6);
      }
    }
    if (passes == 2 && s + 1 == tile.stages) {
      arithmetic += 2 * tile.kept(s);
      use.table_traffic += active * warp_lanes * tile.kept(s) * element;
    }
    use.arithmetic += passes * active * arithmetic;
    use.other_instructions += passes * active * other;
    use.longest_thread += passes * tile.rounds(s) * (arithmetic + other);
    const int exchanges = (s > 0 ? 1 : 0) + (s + 1 < tile.stages ? 1 : 0);
    use.shared_traffic += passes * exchanges * active * warp_lanes * tile.kept(s) * element;
  }
  use.convolves = passes == 2;
  use.fetches_from_cluster = tile.blocks > 1 && (passes == 2 || trip.pass == Pass::backward);
  use.barriers = passes * (tile.stages - 1);
}

void add_side(ResourceUse& use, const TripProblem& trip, const KernelConfig& config,
              bool on_output) {
  const Access& access = on_output ? use.output : use.input;
  const double elements = access.bytes / trip.element_bytes(on_output);
  double instructions = operator_instructions(trip, config, on_output);
  if (config.method == Method::bluestein) {
    use.table_traffic += elements * static_cast<double>(core::complex_bytes(trip.precision));
  }
  if (config.is_staged(on_output)) {
    const int bytes =
        staged_elements(trip, config, on_output) * staged_element_bytes(trip, config, on_output);
    // A random permutation meets about three conflicts in each access.
    use.shared_traffic += bytes * (config.method == Method::rader ? 4 : 2);
    use.shared_bytes = std::max(use.shared_bytes, bytes + bytes / 16);
    use.barriers += 2;
    instructions += 6;
  }
  use.other_instructions += elements / warp_lanes * instructions;
  use.longest_thread += elements / config.tile.threads * instructions;
}

}  // namespace

Access access_of(const TripProblem& trip, const KernelConfig& config, bool on_output) {
  const wk::Tile& tile = config.tile;
  const int element = trip.element_bytes(on_output);
  const Extent weight = trip.is_partial(on_output) ? trip.full_axis.weight : 1;
  const Extent line_stride = trip.line_stride(on_output);
  const Extent fastest_loop = trip.loops.empty() ? 1 : trip.loops[0].size;
  const Extent lines = std::min<Extent>(tile.lines(), fastest_loop);
  const bool mirrored = trip.side(on_output).embedding == Embedding::half_spectrum;

  Extent outer_bits = line_stride * tile.lines();
  for (std::size_t i = 1; i < trip.loops.size(); ++i) {
    outer_bits |= trip.loops[i].weights[on_output ? output_offset : input_offset];
  }
  if (trip.loops.size() > 1 && fastest_loop % tile.lines() != 0) {
    outer_bits |= line_stride * fastest_loop;
  }

  Access access;
  access.bytes = bytes_of_block(trip, tile, on_output);
  access.warp_bytes = warp_lanes * element;
  Extents box;
  box.add(lines, line_stride);
  for (std::size_t a = 0; a < trip.axes.size(); ++a) {
    box.add(trip.stored(a, on_output), trip.stride(a, on_output) * weight);
  }
  Extent tile_bits = outer_bits | (mirrored && weight > 1 ? 1 : 0);
  const Extent tile_run = box.run(4096, tile_bits);
  access.tile_run = static_cast<int>(std::min<Extent>(tile_run, 4096)) * element;
  access.reach = box.reach() * element;

  Extent warp_bits = tile_bits;
  Extent warp_run = tile_run;
  if (!config.is_staged(on_output)) {
    const bool time_side = convolves(trip, config) || on_output == (trip.pass == Pass::backward);
    const int own = time_side ? 0 : tile.stages - 1;
    Extents digits;
    digits.add(lines, line_stride);
    for (int d = 0; d < tile.stages; ++d) {
      const Extent stride = trip.stride(static_cast<std::size_t>(tile.digits[d].axis), on_output) *
                            weight * (time_side ? tile.time_weight(d) : tile.frequency_weight(d));
      if (d == own) {
        warp_bits |= stride;
      } else if (config.method != Method::rader) {
        digits.add(own == 0 ? tile.digits[d].radix : tile.held(d), stride);
      }
    }
    warp_run = digits.run(warp_lanes, warp_bits);
    if (mirrored) warp_bits |= trip.stride(0, on_output);
  }
  // The copy of a staged output with no gaps writes each cache line at once.
  if (on_output && config.staged_output && access.reach <= access.bytes) warp_bits = 0;
  access.warp_run = static_cast<int>(std::min<Extent>(warp_run, warp_lanes)) * element;
  access.warp_alignment = alignment(warp_bits, element);
  return access;
}

int staged_elements(const TripProblem& trip, const KernelConfig& config, bool on_output) {
  int count = config.tile.lines();
  for (std::size_t a = 0; a < trip.axes.size(); ++a) {
    count *= config.method == Method::rader ? trip.axes[a].length : trip.stored(a, on_output);
  }
  return count;
}

int staged_element_bytes(const TripProblem& trip, const KernelConfig& config, bool on_output) {
  const bool reals =
      trip.side(on_output).format == Format::real || (config.method == Method::rader && trip.real);
  return static_cast<int>(reals ? core::real_bytes(trip.precision)
                                : core::complex_bytes(trip.precision));
}

ResourceUse resource_use(const TripProblem& trip, const KernelConfig& config, const Access& input,
                         const Access& output) {
  const wk::Tile& tile = config.tile;
  const auto element = static_cast<int>(core::complex_bytes(trip.precision));
  ResourceUse use;
  use.input = input;
  use.output = output;
  use.blocks = blocks_of(trip, tile);
  use.registers = estimate_registers(trip, config);
  if (tile.stages > 1) {
    const int bytes = tile.butterflies(1) * tile.digits[1].radix * element;
    use.shared_bytes = bytes + bytes / 20;
  }
  add_stages(use, trip, config);
  add_side(use, trip, config, false);
  add_side(use, trip, config, true);
  if (config.method == Method::rader) use.shared_bytes += (tile.lines() + 1) * element;
  return use;
}

ResourceUse least_use(const TripProblem& trip, KernelConfig config) {
  config.tile.threads = 1 << 20;
  config.tabled = true;
  ResourceUse use;
  add_stages(use, trip, config);
  use.table_traffic = 0;
  use.blocks = blocks_of(trip, config.tile);
  use.input.bytes = bytes_of_block(trip, config.tile, false);
  use.output.bytes = bytes_of_block(trip, config.tile, true);
  return use;
}

int register_allowance(int threads, int resident, const Limits& limits) {
  const int lanes = limits.warp_lanes;
  const int scheduled = wk::divide_up(wk::divide_up(threads, lanes) * resident, 4);
  return std::min(limits.registers_per_multiprocessor / 4 / (scheduled * lanes) / 8 * 8, 255);
}

int resident_blocks(const ResourceUse& use, int threads, const Limits& limits) {
  if (use.registers > 255 || use.shared_bytes > limits.shared_bytes_per_block ||
      threads > limits.threads_per_block) {
    return 0;
  }
  // Each of four schedulers has its own registers, which it gives out eight to a thread.
  const int registers = wk::divide_up(use.registers, 8) * 8;
  const int room = limits.registers_per_multiprocessor / 4 / (registers * limits.warp_lanes) * 4;
  return std::min({limits.blocks_per_multiprocessor, limits.threads_per_multiprocessor / threads,
                   room / wk::divide_up(threads, limits.warp_lanes),
                   limits.shared_bytes_per_multiprocessor /
                       (use.shared_bytes + limits.reserved_shared_bytes + 128)});
}

}  // namespace wingbeat::gpu
