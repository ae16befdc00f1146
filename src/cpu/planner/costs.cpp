#include "cpu/planner/costs.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include <wingbeat/kernel/detail/butterfly.hpp>

#include "cpu/machine.hpp"

namespace wingbeat::cpu {
namespace {

/// The vector operations of `dft<n>` on interleaved numbers, shuffles included.
constexpr int operations(int n) {
  if (n <= 4 && n != 3) return n == 4 ? 9 : 2 * (n - 1);
  const int prime = kernel::detail::smallest_prime_factor(n);
  const int power = kernel::detail::leading_prime_power(n);
  // Products have half the execution units that sums and products share.
  if (prime == n) return std::max(2 * (n / 2) * (n / 2 + 3), 3 * (n / 2) * (n / 2 + 1));
  const int b = power < n ? n / power : (prime == 2 && n > 8 ? 4 : prime);
  const int a = n / b;
  return b * operations(a) + a * operations(b) + (power < n ? 0 : 2 * (a - 1) * (b - 1));
}

constexpr auto operations_by_radix = [] {
  std::array<int, max_radix + 1> table{};
  for (int radix = 1; radix <= max_radix; ++radix) table[radix] = operations(radix);
  return table;
}();

/// AMD's cores from Zen 5 on, which are its first with a first level of more than 32 KiB.
bool is_zen5() {
#if defined(__x86_64__)
  return __builtin_cpu_is("amd") && caches().l1 > 32 << 10;
#else
  return false;
#endif
}

}  // namespace

Options sorted(Options options) {
  std::stable_sort(options.begin(), options.end(),
                   [](const Option& a, const Option& b) { return a.cost < b.cost; });
  return options;
}

Index alignment_of(Index distance) {
  return distance == 0 ? 1 : std::min(std::abs(distance) & -std::abs(distance), set_span);
}

Extent legs_in_one_set(Extent radix, Index leg) { return radix * alignment_of(leg) / set_span; }

double shuffles_to_transpose(const Kernels& kernels) {
  return std::countr_zero(static_cast<unsigned>(kernels.lanes));
}

double packed_operations(Extent radix) {
  return operations_by_radix[static_cast<std::size_t>(radix)];
}

double lines_in_vector(const Kernels& kernels) { return real(kernels.vector_bytes) / cache_line; }

double Costs::butterfly(const Kernels& kernels, Extent radix, double extra) const {
  const double legs = real(radix);
  const double spills = std::max(0.0, legs + 4 - kernels.registers);
  const double arithmetic = operations_by_radix[static_cast<std::size_t>(radix)] + extra * legs;
  // SSE2 has no fused multiply-add, and two-operand instructions.
  const double penalty = kernels.vector_bytes == 16 && kernels.registers == 16 ? 1.4 : 1;
  return per_butterfly + per_leg * legs + per_spill * spills +
         penalty * arithmetic / operations_per_cycle;
}

double Costs::misses(const Kernels& kernels, Index footprint) const {
  const auto outside = [&](Index cache) {
    return std::max(0.0, 1 - 0.6 * real(cache) / real(footprint));
  };
  return lines_in_vector(kernels) *
         (l1_miss * outside(caches().l1) + l2_miss * outside(caches().l2));
}

double Costs::misalignment(const Kernels& kernels, Extent row) const {
  return row % kernels.lanes == 0 ? 0 : split_access * lines_in_vector(kernels);
}

double Costs::crowding(const Kernels& kernels, Extent radix, Index leg) const {
  const Extent in_one_set = legs_in_one_set(radix, leg);
  if (in_one_set < fewest_ways) return 0;
  return lines_in_vector(kernels) *
         (in_one_set == fewest_ways ? full_set : full_set + crowded_store * real(in_one_set - 6));
}

bool Costs::prefetches(Index array_bytes) const {
  return real(array_bytes) > prefetch_from * real(caches().l2);
}

bool transposes_into_output(const Kernels& kernels, Extent first, Index bytes) {
  return 4 * bytes > (first % kernels.lanes == 0 ? caches().l1 : caches().l2);
}

bool is_long(Index bytes) { return 2 * bytes > caches().l2; }

Costs costs_of(const Kernels& widest) {
  static constexpr Costs whole_lines;
  // Fitted on an AMD Zen 3. A line that is loaded for one vector must stay for the next, in a cache
  // of fewer ways.
  static constexpr Costs parts_of_lines{.per_butterfly = 1.7,
                                        .per_leg = 1.6,
                                        .per_spill = 0.61,
                                        .twiddle_operations = 1.6,
                                        .l1_miss = 0.84,
                                        .l2_miss = 5.5,
                                        .split_access = 0.89,
                                        .crowded_store = 0.68,
                                        .crowded_near_load = 8.1,
                                        .crowded_far_load = 9.7,
                                        .full_set = 0.44,
                                        .tile_misses = 0.9,
                                        .few_sets = 7.1,
                                        .any_run = 2.6,
                                        .near_run = 9.1,
                                        .far_run = 34,
                                        .near_page = 3.1,
                                        .far_page = 1.8,
                                        .lost_rows = 1.2,
                                        .fused_shuffles = 0.41,
                                        .fused_misses = 0.2,
                                        .fused_crowding = 0.32,
                                        .fused_spill = 0.5,
                                        .tiled_transpose = 1.8,
                                        .tiled_transpose_misses = 2.6,
                                        .pass_instruction = 0.32,
                                        .crowded_pass = 6,
                                        .direct = 1.2,
                                        .row_moves = 1.3,
                                        .tile_moves = 1.8,
                                        .largest_tile = 2,
                                        .prefetch_from = 8};
  Costs costs = widest.vector_bytes < cache_line ? parts_of_lines : whole_lines;
  if (is_zen5()) {
    // Stores to more lines of one set than it has ways can double a long line's time, and
    // prefetching an array of a few MiB slows it.
    costs.band = 4;
    costs.prefetch_from = 8;
  }
  return costs;
}

std::vector<Extent> padded_lengths(Extent least) {
  std::vector<Extent> lengths;
  for (Extent length : {1, 3, 5, 7, 9, 15, 25, 27, 35, 45, 75}) {
    if (length * 16 > least && length > 1) break;
    while (length < least) length *= 2;
    lengths.push_back(length);
  }
  std::sort(lengths.begin(), lengths.end());
  std::erase_if(lengths,
                [shortest = lengths.front()](Extent n) { return n > shortest + shortest / 4; });
  return lengths;
}

}  // namespace wingbeat::cpu
