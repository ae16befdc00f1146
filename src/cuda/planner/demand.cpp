#include "cuda/planner/demand.hpp"

#include <algorithm>
#include <cstdlib>
#include <initializer_list>

#include "core/factor.hpp"
#include "cuda/planner/radices.hpp"
#include "wingbeat/kernel/detail/butterfly.hpp"

namespace wingbeat::cuda {
namespace {

namespace wk = kernel::detail;

constexpr int warp = 32;
constexpr int cache_line = 128;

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

int warps(int threads) { return wk::divide_up(threads, warp); }

bool convolves(const Job& job, const Design& design) {
  return job.pass == Pass::convolve || design.method != Method::direct;
}

/// The instructions that an operator adds for each element.
double operator_instructions(const Job& job, const Design& design, bool on_output) {
  if (design.method == Method::rader) return 3;
  if (design.method == Method::bluestein) return 5;
  const Operator op = job.side(on_output).op;
  if (op == Operator::half_spectrum) return 2;
  return op == Operator::none ? 0 : 45;
}

int estimate_registers(const Job& job, const Design& design) {
  const wk::Tile& tile = design.tile;
  const int words = job.precision == Precision::f32 ? 2 : 4;
  const bool there_and_back = convolves(job, design);
  const int loading = job.pass == Pass::backward && !there_and_back ? tile.stages - 1 : 0;
  const int storing = job.pass == Pass::forward && !there_and_back ? tile.stages - 1 : 0;
  int most = 0;
  for (int s = 0; s < tile.stages; ++s) {
    const bool holds_all = s == loading || (s == storing && design.staged_output);
    const bool twiddled = tile.frequency_weight(s) * tile.carried[tile.digits[s].axis] > 1;
    const bool is_prime = wk::smallest_prime_factor(tile.digits[s].radix) == tile.digits[s].radix;
    const int values = tile.kept(s) * (holds_all ? tile.rounds(s) : 1);
    most =
        std::max(most, words * (values + (twiddled ? 5 : 2) + (is_prime ? tile.kept(s) / 4 : 0)));
  }
  if (design.staged_input) {
    const int each = wk::divide_up(staged_elements(job, design, false), tile.threads);
    most = std::max(most, each * (job.input.format == Format::real ? words / 2 : words));
  }
  return most + (there_and_back ? 14 + 6 * words : 14) + (tile.blocks > 1 ? 6 : 0);
}

void add_stages(Demand& demand, const Job& job, const Design& design) {
  const wk::Tile& tile = design.tile;
  const bool is_double = job.precision == Precision::f64;
  const auto element = static_cast<double>(core::complex_bytes(job.precision));
  const int passes = convolves(job, design) ? 2 : 1;
  for (int s = 0; s < tile.stages; ++s) {
    const int radix = tile.digits[s].radix;
    const int seeds = wk::seed_count(radix);
    const int count = wk::divide_up(tile.butterflies(s), s == 0 ? tile.blocks : 1);
    const double active = warps(count);
    double arithmetic = butterfly_instructions(radix) * (tile.real && s == 0 ? 0.45 : 1);
    double other = 8 + 3 * tile.stages + 2 * tile.kept(s);
    if (tile.frequency_weight(s) * tile.carried[tile.digits[s].axis] > 1) {
      arithmetic += 8 * (radix - 1) - 4 * seeds;
      if (design.tabled && tile.has_table(s)) {
        other += seeds + 2;
        demand.table_traffic += passes * active * warp * seeds * element;
      } else {
        arithmetic += seeds * (is_double ? 17 : 10);
        other += seeds * (is_double ? 8 : 6);
      }
    }
    if (passes == 2 && s + 1 == tile.stages) {
      arithmetic += 2 * tile.kept(s);
      demand.table_traffic += active * warp * tile.kept(s) * element;
    }
    demand.arithmetic += passes * active * arithmetic;
    demand.other_instructions += passes * active * other;
    demand.longest_thread += passes * tile.rounds(s) * (arithmetic + other);
    const int exchanges = (s > 0 ? 1 : 0) + (s + 1 < tile.stages ? 1 : 0);
    demand.shared_traffic += passes * exchanges * active * warp * tile.kept(s) * element;
  }
  demand.fetches_from_cluster = tile.blocks > 1 && (passes == 2 || job.pass == Pass::backward);
  demand.barriers = passes * (tile.stages - 1);
}

void add_side(Demand& demand, const Job& job, const Design& design, bool on_output) {
  const Access& access = on_output ? demand.output : demand.input;
  const double elements = access.bytes / job.element_bytes(on_output);
  double instructions = operator_instructions(job, design, on_output);
  if (design.method == Method::bluestein) {
    demand.table_traffic += elements * static_cast<double>(core::complex_bytes(job.precision));
  }
  if (design.is_staged(on_output)) {
    const int bytes =
        staged_elements(job, design, on_output) * staged_element_bytes(job, design, on_output);
    // A random permutation meets about three conflicts in each access.
    demand.shared_traffic += bytes * (design.method == Method::rader ? 4 : 2);
    demand.shared_bytes = std::max(demand.shared_bytes, bytes + bytes / 16);
    demand.barriers += 2;
    instructions += 6;
  }
  demand.other_instructions += elements / warp * instructions;
  demand.longest_thread += elements / design.tile.threads * instructions;
}

}  // namespace

Access access_of(const Job& job, const Design& design, bool on_output) {
  const wk::Tile& tile = design.tile;
  const int element = job.element_bytes(on_output);
  const Extent weight = job.is_partial(on_output) ? job.whole.weight : 1;
  const Extent line_stride = job.line_stride(on_output);
  const Extent fastest_loop = job.loops.empty() ? 1 : job.loops[0].size;
  const Extent lines = std::min<Extent>(tile.lines(), fastest_loop);
  const bool mirrored = job.side(on_output).op == Operator::half_spectrum;

  Extent outer_bits = line_stride * tile.lines();
  for (std::size_t i = 1; i < job.loops.size(); ++i) {
    outer_bits |= job.loops[i].weights[on_output ? output_offset : input_offset];
  }
  if (job.loops.size() > 1 && fastest_loop % tile.lines() != 0) {
    outer_bits |= line_stride * fastest_loop;
  }

  Access access;
  access.bytes =
      job.traffic(on_output) / static_cast<double>(job.lines()) * tile.lines() / tile.blocks;
  access.warp_bytes = warp * element;
  Extents box;
  box.add(lines, line_stride);
  for (std::size_t a = 0; a < job.axes.size(); ++a) {
    box.add(job.stored(a, on_output), job.stride(a, on_output) * weight);
  }
  Extent tile_bits = outer_bits | (mirrored && weight > 1 ? 1 : 0);
  const Extent tile_run = box.run(4096, tile_bits);
  access.tile_run = static_cast<int>(std::min<Extent>(tile_run, 4096)) * element;
  access.tile_alignment = alignment(tile_bits, element);
  access.reach = box.reach() * element;

  Extent warp_bits = tile_bits;
  Extent warp_run = tile_run;
  if (!design.is_staged(on_output)) {
    const bool time_side = convolves(job, design) || on_output == (job.pass == Pass::backward);
    const int own = time_side ? 0 : tile.stages - 1;
    Extents digits;
    digits.add(lines, line_stride);
    for (int d = 0; d < tile.stages; ++d) {
      const Extent stride = job.stride(static_cast<std::size_t>(tile.digits[d].axis), on_output) *
                            weight * (time_side ? tile.time_weight(d) : tile.frequency_weight(d));
      if (d == own) {
        warp_bits |= stride;
      } else if (design.method != Method::rader) {
        digits.add(own == 0 ? tile.digits[d].radix : tile.held(d), stride);
      }
    }
    warp_run = digits.run(warp, warp_bits);
    if (mirrored) warp_bits |= job.stride(0, on_output);
  }
  // The copy of a staged output with no gaps writes each cache line at once.
  if (on_output && design.staged_output && access.reach <= access.bytes) warp_bits = 0;
  access.warp_run = static_cast<int>(std::min<Extent>(warp_run, warp)) * element;
  access.warp_alignment = alignment(warp_bits, element);
  return access;
}

int staged_elements(const Job& job, const Design& design, bool on_output) {
  int count = design.tile.lines();
  for (std::size_t a = 0; a < job.axes.size(); ++a) {
    count *= design.method == Method::rader ? job.axes[a].length : job.stored(a, on_output);
  }
  return count;
}

int staged_element_bytes(const Job& job, const Design& design, bool on_output) {
  const bool reals =
      job.side(on_output).format == Format::real || (design.method == Method::rader && job.real);
  return static_cast<int>(reals ? core::real_bytes(job.precision)
                                : core::complex_bytes(job.precision));
}

Demand demand_of(const Job& job, const Design& design, const Access& input, const Access& output) {
  const wk::Tile& tile = design.tile;
  const auto element = static_cast<int>(core::complex_bytes(job.precision));
  Demand demand;
  demand.input = input;
  demand.output = output;
  demand.blocks = static_cast<double>(core::ceil_div(job.lines(), tile.lines()) * tile.blocks);
  demand.registers = estimate_registers(job, design);
  if (tile.stages > 1) {
    const int bytes = tile.butterflies(1) * tile.digits[1].radix * element;
    demand.shared_bytes = bytes + bytes / 20;
  }
  add_stages(demand, job, design);
  add_side(demand, job, design, false);
  add_side(demand, job, design, true);
  if (design.method == Method::rader) demand.shared_bytes += (tile.lines() + 1) * element;
  return demand;
}

int register_allowance(int threads, int resident, const Limits& limits) {
  const int scheduled = wk::divide_up(warps(threads) * resident, 4);
  return std::min(limits.registers_per_multiprocessor / 4 / (scheduled * warp) / 8 * 8, 255);
}

int resident_blocks(const Demand& demand, int threads, const Limits& limits) {
  if (demand.registers > 255 || demand.shared_bytes > limits.shared_bytes_per_block ||
      threads > limits.threads_per_block) {
    return 0;
  }
  // Each of four schedulers has its own registers, which it gives out eight to a thread.
  const int registers = wk::divide_up(demand.registers, 8) * 8;
  const int room = limits.registers_per_multiprocessor / 4 / (registers * warp) * 4;
  return std::min({limits.blocks_per_multiprocessor, limits.threads_per_multiprocessor / threads,
                   room / warps(threads),
                   limits.shared_bytes_per_multiprocessor /
                       (demand.shared_bytes + limits.reserved_shared_bytes + 128)});
}

}  // namespace wingbeat::cuda
