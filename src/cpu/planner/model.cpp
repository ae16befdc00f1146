// The algorithms that can do a line or an axis, each with its estimated cycles.

#include "cpu/planner/model.hpp"

#include <algorithm>

#include <cmath>
#include <cstdlib>

#include "cpu/steps/lines.hpp"

namespace wingbeat::cpu {
namespace {

using core::ceil_div;

double short_cost(const Kernels& kernels, const Transform& transform) {
  const Extent n = transform.tile_length();
  const bool is_complex = transform.kind == Kind::c2c;
  const bool is_scalar = !is_complex && transform.length < 16;
  const Kernels::Shorts& shorts = kernels.shorts[transform.length];
  const Extent lanes = is_complex ? shorts.complex_lanes : shorts.real_lanes;
  double each = 1.5 * std::log2(real(n)) + (is_scalar ? 8 : 3);
  if (!is_complex && !is_scalar) each += 9;  // Bins meet their mirror images.
  if (n % (lanes * lanes) != 0) each += 3;   // Even samples meet odd ones.
  return 2 + real(n / lanes) * each / operations_per_cycle;
}

/// The first factors worth a look. A lopsided split has few and long columns. That pays only while
/// a tile of them stays in the second-level cache, and it leaves threads nothing to share.
std::vector<Extent> splits_of(const Kernels& kernels, Extent length, bool near_square) {
  std::vector<Extent> divisors = core::divisors(length);
  const auto longer = [&](Extent first) { return std::max(first, length / first); };
  Extent squarest = length;
  for (const Extent first : divisors) squarest = std::min(squarest, longer(first));
  const Extent in_cache = near_square ? 0 : caches().l2 / 2 / kernels.vector_bytes;
  const Extent longest = std::min(longest_column, std::max(4 * squarest, in_cache));
  std::erase_if(divisors, [&](Extent first) { return longer(first) > longest; });
  return divisors;
}

}  // namespace

void Model::add_four_steps(Options& options, Extent length, bool near_square) {
  const std::vector<Extent> divisors = splits_of(widest(), length, near_square);
  for (const Kernels* kernels : kernels_) {
    const Extent lanes = kernels->lanes;
    const Index size = kernels->complex_bytes;
    const Index bytes = length * size;
    const double transpose = 3 + shuffles_to_transpose(*kernels);
    bool fills_vectors = false;
    for (const Extent first : divisors) {
      const Extent second = length / first;
      if (std::min(first, second) < std::max<Extent>(lanes, 2)) continue;
      fills_vectors = fills_vectors || std::min(first, second) >= 2 * lanes;
      const double first_vectors = real(ceil_div(second, lanes));
      const double second_vectors = real(ceil_div(first, lanes));
      const ColumnTask last{.length = second,
                            .count = first,
                            .pitch = first * size,
                            .stores = true,
                            .array_bytes = bytes,
                            .reads_padded = !transposes_into_output(*kernels, first, bytes)};
      const double rest = 4 * call_cycles +
                          first_vectors * real(first) * costs_.misalignment(*kernels, second) +
                          second_vectors * (columns_.cost(*kernels, last) - call_cycles +
                                            real(second) * (costs_.misalignment(*kernels, first) +
                                                            costs_.misses(*kernels, 2 * bytes)));
      if (first <= max_radix && kernels->transposed[first] != nullptr && !near_square &&
          bytes <= caches().l2 / 2) {
        const double shuffles = costs_.fused_shuffles * shuffles_to_transpose(*kernels) *
                                second_vectors * real(lanes) / real(first);
        const double crowding =
            bytes > caches().l1 ? costs_.crowding(*kernels, first, second * size) : 0;
        const double each =
            costs_.butterfly(*kernels, first, 3 + shuffles) +
            costs_.fused_spill * real(std::max<Extent>(first - kernels->registers, 0)) +
            real(first) * (costs_.fused_misses * costs_.misses(*kernels, 3 * bytes) +
                           costs_.fused_crowding * crowding / lines_in_vector(*kernels));
        options.push_back({rest + first_vectors * each, Method::fused_four_step, kernels, first});
      }
      const double each = columns_.cost(*kernels, {first, second, second * size, false, bytes}) +
                          second_vectors * real(lanes) *
                              (costs_.tiled_transpose + transpose / operations_per_cycle +
                               costs_.tiled_transpose_misses *
                                   costs_.misses(*kernels, 3 * first * kernels->vector_bytes));
      options.push_back(
          {rest + 3 * call_cycles + first_vectors * each, Method::four_step, kernels, first});
    }
    if (fills_vectors) break;
  }
}

void Model::add_real_four_steps(Options& options, Extent length, bool near_square) {
  const std::vector<Extent> divisors = splits_of(widest(), length, near_square);
  for (const Kernels* kernels : kernels_) {
    const Extent lanes = kernels->lanes;
    const Index size = kernels->complex_bytes;
    const Index bytes = length * size / 2;
    const double transpose = 1 + (5 + shuffles_to_transpose(*kernels)) / operations_per_cycle;
    for (const Extent first : divisors) {
      const Extent second = length / first;
      const Extent bins = core::half_spectrum(first);
      if (first == 1 || bins < lanes || second < 2 * lanes) continue;
      const double cost =
          8 * call_cycles +
          real(ceil_div(second, 2 * lanes)) *
              (columns_.cost(*kernels, {first, second / 2, second * size / 2, false, bytes}) +
               2 * real(core::round_up(bins, lanes)) * transpose) +
          real(ceil_div(bins, lanes)) *
              (columns_.cost(*kernels, {second, bins, bins * size, false, bytes}) +
               2 * real(second));
      options.push_back({cost, Method::real_four_step, kernels, first});
    }
  }
}

ColumnTask folded_columns(const Kernels& kernels, Extent length, Extent row) {
  return {length / row, row, padded_pitch(kernels, row), true, length * kernels.complex_bytes};
}

void Model::add_folded_convolutions(Options& options, Extent length, double ends_cost) {
  const Kernels& kernels = widest();
  const Index size = kernels.complex_bytes;
  for (Extent row = Extent{16} * kernels.lanes; length % row == 0 && length / row > 1; row *= 2) {
    if (length / row > longest_column) continue;
    const ColumnTask task = folded_columns(kernels, length, row);
    const double trip = costs_.misses(kernels, length * size);
    const double columns = columns_.cost(kernels, task) / real(task.length) + trip;
    const double products = 4 * (1.5 + costs_.misses(kernels, 5 * row * size)) + trip;
    options.push_back({ends_cost + real(length / kernels.lanes) * (2 * columns + products) +
                           real(task.length) * (2 * line_cost(Kind::c2c, row) + 6 * call_cycles),
                       Method::folded_bluestein, &kernels, length, row});
  }
}

void Model::add_convolutions(Options& options, const Transform& transform) {
  const Extent n = transform.length;
  const Extent prime = core::largest_prime_factor(n);
  const auto pointwise = [&](Extent count) {
    return call_cycles +
           real(count) / widest().lanes *
               (1.5 + 1.5 * costs_.misses(widest(), 3 * count * widest().complex_bytes));
  };
  if (prime == n && n > 2 && n < (Extent{1} << 31) &&
      core::largest_prime_factor(n - 1) <= max_radix) {
    const Extent length = transform.kind == Kind::c2c ? n - 1 : n / 2;
    const double permute = 0.7 + costs_.misses(widest(), n * widest().complex_bytes) / 3;
    options.push_back({2 * line_cost(Kind::c2c, length) + pointwise(n) + 2 * real(n) * permute,
                       Method::rader, &widest(), length});
  }
  if (prime <= max_radix && !options.empty()) return;
  for (const Extent length : padded_lengths(n + transform.outputs() - 1)) {
    options.push_back(
        {2 * line_cost(Kind::c2c, length) + pointwise(2 * length + transform.outputs()),
         Method::bluestein, &widest(), length});
    if (length * widest().complex_bytes > caches().l1) {
      add_folded_convolutions(options, length, pointwise(length + transform.outputs()));
    }
  }
}

Options Model::line_options(const Transform& transform, bool near_square) {
  const Extent n = transform.length;
  const Kernels& kernels = widest();
  if (short_kernel(kernels.shorts, transform) != nullptr) {
    return {{short_cost(kernels, transform), Method::registers, &kernels}};
  }
  const double vectors = real(ceil_div(n / 2 + 1, kernels.lanes));
  const double pass =
      6 * call_cycles + vectors * (2.5 + costs_.misses(kernels, n * kernels.complex_bytes));
  Options options;
  if (n >= min_direct_length && n <= max_direct_length) {
    const Extent width = ceil_div(n / 2, kernels.lanes);
    const bool is_complex = transform.kind == Kind::c2c;
    const double each = real(width) * (is_complex ? 1 : 0.5) +
                        real(ceil_div(width, is_complex ? 4 : 8)) * 1.5 +
                        real(width) * costs_.misses(kernels, n * n / 4 * kernels.complex_bytes) / 2;
    options.push_back(
        {2 * call_cycles + costs_.direct * real(n / 2) * each, Method::direct, &kernels});
  }
  if (transform.kind == Kind::c2c) {
    for (const Kernels* set : kernels_) passes_.add_options(options, *set, transform);
    add_four_steps(options, n, near_square);
    add_convolutions(options, transform);
  } else if (n % 2 == 0) {
    options.push_back({line_cost(Kind::c2c, n / 2) + pass, Method::half_length, &kernels});
  } else if (transform.kind == Kind::c2r) {
    options.push_back({line_cost(Kind::r2c, n) + 2 * pass, Method::hartley, &kernels});
  } else {
    add_real_four_steps(options, n, near_square);
    add_convolutions(options, transform);
  }
  return sorted(std::move(options));
}

bool Model::needs_no_copy(Transform transform, bool near_square) {
  transform.in_place = true;
  if (!is_long(transform.input_bytes(widest()))) return false;
  const Option best = line_options(transform, near_square).front();
  return best.method == Method::passes && best.row > 0;
}

double Model::line_cost(Kind kind, Extent length) {
  if (const auto found = lines_.find({kind, length}); found != lines_.end()) return found->second;
  const double cost = line_options({.kind = kind, .length = length}, false).front().cost;
  return lines_[{kind, length}] = cost + call_cycles / 2;
}

Options Model::axis_options(const Transform& transform, const AxisLayout& layout,
                            const std::vector<Loop>& loops) {
  const Kernels& wide = widest();
  const bool contiguous_in = is_contiguous(wide, layout.input, layout.in);
  const bool contiguous_out = is_contiguous(wide, layout.output, layout.out);
  // An element by itself costs a cycle, and more as it wastes more of its cache line.
  const auto scalar_cost = [&](Index stride) {
    return 1 + 3 * real(std::min(std::abs(stride), cache_line)) / cache_line;
  };
  const auto copy_cost = [&](bool contiguous, Index stride, Extent count) {
    if (contiguous) return 0.0;
    const bool dense = transform.kind == Kind::c2c && stride == wide.complex_bytes / 2;
    return 2 * call_cycles + real(count) * (dense ? 2.0 / wide.lanes : scalar_cost(stride));
  };

  // Every cost here is for one line.
  const Option line = line_options(transform, false).front();
  Options options{{line.cost + (line.method == Method::registers ? 0 : call_cycles) +
                       copy_cost(contiguous_in, layout.in, transform.inputs()) +
                       copy_cost(contiguous_out, layout.out, transform.outputs()),
                   Method::lines, &wide}};
  const Extent length = transform.tile_length();
  if (length > longest_column) return options;
  // Bins meet their mirror images in the move of a contiguous line, or else in a pass of their own.
  const bool contiguous_bins = transform.kind == Kind::r2c ? contiguous_out : contiguous_in;
  const double pairing = transform.is_packed() && contiguous_bins ? 0.8 : 2;

  for (Extent index = 0; index < std::ssize(loops); ++index) {
    const Loop& loop = loops[static_cast<std::size_t>(index)];
    for (const Kernels* kernels : kernels_) {
      const double share = real(ceil_div(loop.size, kernels->lanes)) / real(loop.size);
      const double transpose = 0.7 + shuffles_to_transpose(*kernels) / 2;
      const double butterflies = columns_.best(*kernels, length).cost;
      const bool fills_vector = loop.size >= kernels->lanes;
      const bool are_columns = fills_vector && transform.kind == Kind::c2c &&
                               is_contiguous(wide, layout.input, loop.in) &&
                               is_contiguous(wide, layout.output, loop.out);
      if (are_columns) {
        options.push_back({share * columns_.best(*kernels, length, layout.out).cost,
                           Method::columns, kernels, index});
      }
      if (fills_vector && contiguous_in && contiguous_out && loop.size >= 2 * kernels->lanes &&
          short_kernel(kernels->rows, transform) != nullptr) {
        const double each =
            real(core::round_up(length, kernels->lanes)) * shuffles_to_transpose(*kernels);
        options.push_back(
            {share * (0.8 * (butterflies - call_cycles) + 0.7 * costs_.row_moves * each),
             Method::rows, kernels, index});
      }
      const auto move_cost = [&](bool contiguous, bool is_real, Index stride, Index distance,
                                 Extent count) {
        if (is_real && transform.is_packed()) count /= 2;
        if (contiguous && (!is_real || transform.is_packed())) {
          return call_cycles + real(core::round_up(count, kernels->lanes)) * transpose;
        }
        const bool adjacent =
            distance == wide.complex_bytes / 2 || (!is_real && distance == wide.complex_bytes);
        if (adjacent && fills_vector) return 2 * real(count);
        const Index nearest = std::min(std::abs(stride), std::abs(distance));
        return real(count) *
               ((fills_vector ? 4 : 8) + (adjacent ? 0 : kernels->lanes * scalar_cost(nearest)));
      };
      // Where both sides are columns, tiles are left for measurement to find.
      const auto ends =
          are_columns ? Columns::Ends{} : direct_ends(*kernels, transform, layout, loop);
      const double by_lane = 0.45 * real(length * (kernels->lanes - 1));
      const double moves =
          (ends.in_pitch ? (ends.in_lane ? by_lane : 0)
                         : move_cost(contiguous_in, transform.kind == Kind::r2c, layout.in, loop.in,
                                     transform.inputs())) +
          (ends.out_pitch ? (ends.out_lane ? by_lane : 0)
                          : move_cost(contiguous_out, transform.kind == Kind::c2r, layout.out,
                                      loop.out, transform.outputs())) +
          real(length) * ((transform.kind == Kind::c2c ? 0 : pairing) +
                          2 * costs_.misses(*kernels, 2 * length * kernels->vector_bytes));
      options.push_back(
          {share * (butterflies + costs_.tile_moves * moves), Method::tiles, kernels, index});
      if (fills_vector && loop.size >= 4 * kernels->lanes) break;
    }
  }
  return sorted(std::move(options));
}

}  // namespace wingbeat::cpu
