// The cycles of a line's passes. They follow the count of vector instructions, loads and stores
// among them, whatever their kind.

#include "cpu/planner/pass_model.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace wingbeat::cpu {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

/// The lengths that blocks must have on their way, with the first pass's and the whole line's.
std::array<Extent, 4> stations(const Option& option, Extent length) {
  if (option.row == 0) return {option.number, length, length, length};
  return {option.number, option.row, length / option.row, length};
}

}  // namespace

double PassModel::crowding(const Kernels& kernels, Extent radix, Extent span) const {
  if (radix <= fewest_ways) return 0;
  const Extent legs =
      std::min(legs_in_one_set(radix, span * kernels.complex_bytes), 2 * fewest_ways);
  return lines_in_vector(kernels) * costs_.crowded_pass * real(legs / fewest_ways);
}

double PassModel::scatter_cost(const Kernels& kernels, Extent radix, Extent length) const {
  const double spills = std::max(0.0, real(radix) + 4 - kernels.registers);
  const double instructions = 6 + 4.5 * shuffles_to_transpose(kernels) +
                              (2.3 * packed_operations(radix) + 7 * spills) / real(radix);
  // Except in bands, each run that it stores starts with a miss that nothing foresees. From far
  // away, so do the loads of more legs than a prefetcher follows.
  const Index bytes = length * kernels.complex_bytes;
  const double runs = costs_.band > 1 ? 0 : real(cache_line) / real(radix * kernels.complex_bytes);
  const double streams = costs_.prefetches(bytes) && radix > fewest_ways ? 1 : 0;
  return costs_.pass_instruction * instructions + crowding(kernels, radix, length / radix) +
         (1 + runs + streams) * costs_.misses(kernels, 2 * bytes);
}

double PassModel::pass_cost(const Kernels& kernels, Extent radix, Extent span, bool is_last) const {
  // Split numbers take two registers, but none of the shuffles that are a sixth of the operations.
  const double arithmetic = 1.7 * packed_operations(radix);
  const double spills = std::max(0.0, 2 * real(radix) + 4 - kernels.registers);
  // Each leg has two loads and two stores, and all but one have six more for their twiddles.
  const double instructions = 10 + (arithmetic - 6 + (is_last ? 1.5 : 3) * spills) / real(radix);
  return costs_.pass_instruction * instructions + crowding(kernels, radix, span) +
         costs_.pass_misses * costs_.misses(kernels, radix * span * kernels.complex_bytes);
}

PassModel::Passes PassModel::best(const Kernels& kernels, Extent from, Extent to) {
  if (from == to) return {};
  const std::tuple key{&kernels, from, to};
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  Passes cheapest{never};
  for (Extent radix = 2; radix <= max_radix; ++radix) {
    if (kernels.middle_pass[radix].shared == nullptr || to % (from * radix) != 0) continue;
    const Passes rest = best(kernels, from * radix, to);
    const double cost = pass_cost(kernels, radix, from, rest.count == 0) + rest.cost;
    // Of two orders that cost the same, small radices first have the smaller tables.
    if (cost < cheapest.cost - 1e-6) cheapest = {cost, radix, rest.count + 1};
  }
  return known_[key] = cheapest;
}

PassShape PassModel::shape(const Option& option, Extent length) {
  PassShape shape{option.kernels, {option.number}, option.row};
  Extent span = option.number;
  for (const Extent station : stations(option, length)) {
    for (; span < station; span *= shape.radices.back())
      shape.radices.push_back(best(*option.kernels, span, station).first_radix);
  }
  return shape;
}

void PassModel::add_options(Options& options, const Kernels& kernels, const Transform& transform) {
  const Extent length = transform.length;
  const Extent lanes = Extent{2} * kernels.lanes;
  const Index size = kernels.complex_bytes;
  if (length % lanes != 0) return;
  const Extent prime = core::largest_prime_factor(length);
  if (prime > max_radix || (prime > 2 && kernels.middle_pass[prime].shared == nullptr)) return;
  const auto priced = [&](Extent first, Extent square) {
    Option option{2 * call_cycles, Method::passes, &kernels, first, square};
    double each = scatter_cost(kernels, first, length);
    // A line that moves as squares misses at the start of each of their rows.
    if (square > 0) each += costs_.near_run * real(lanes) / real(square);
    const std::array spans = stations(option, length);
    for (std::size_t i = 1; i < spans.size(); ++i) {
      const Passes passes = best(kernels, spans[i - 1], spans[i]);
      each += passes.cost;
      option.cost += 3 * call_cycles * passes.count;
    }
    option.cost += real(length / lanes) * each;
    return option;
  };
  const Index largest_square = transform.in_place && is_long(length * size) ? caches().l2 / 4 : 0;
  for (Extent first = lanes; first <= max_radix && first * kernels.lanes <= length;
       first += lanes) {
    if (kernels.scatter[first] == nullptr || length % first != 0) continue;
    Option cheapest{never};
    for (Extent square = first; square * square * size <= largest_square; square += first) {
      if (length % (square * square) != 0) continue;
      if (const Option option = priced(first, square); option.cost < cheapest.cost)
        cheapest = option;
    }
    if (cheapest.cost == never) {
      cheapest = priced(first, 0);
      // A copy of the line is one more array to keep in cache.
      if (largest_square > 0)
        cheapest.cost +=
            2 * real(length / kernels.lanes) * costs_.misses(kernels, 2 * length * size);
    }
    if (cheapest.cost < never) options.push_back(cheapest);
  }
}

}  // namespace wingbeat::cpu
