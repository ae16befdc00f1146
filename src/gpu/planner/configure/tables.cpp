#include "gpu/planner/configure/tables.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>
#include <utility>

#include "core/factor.hpp"
#include "core/roots.hpp"
#include "gpu/kernels/general/arguments.hpp"
#include "gpu/planner/operators/operator_text.hpp"
#include "wingbeat/kernel/detail/twiddle.hpp"

namespace wingbeat::gpu {
namespace {

namespace wk = kernel::detail;

template <class Real, class Wide>
class Tables {
 public:
  static TableOffsets append_all(const TripConstants& trip, TableImage& image) {
    TableOffsets offsets;
    offsets.twiddles = append(twiddles(trip), image);
    if (trip.starts_right_angle()) offsets.sequence = append(right_angle(trip.tile), image);
    if (trip.pass != Pass::convolve || trip.input.embedding == Embedding::none) return offsets;
    Values filter(static_cast<std::size_t>(trip.full_axis.padded));
    offsets.sequence = trip.input.embedding == Embedding::rader
                           ? append(rader(trip.full_axis, trip.tile.real, filter), image)
                           : append(narrow(bluestein(trip.full_axis, filter)), image);
    offsets.filter = append(narrow(normalised_spectrum(std::move(filter))), image);
    return offsets;
  }

 private:
  using Value = std::complex<Wide>;
  using Values = std::vector<Value>;

  static std::vector<std::complex<Real>> narrow(const Values& values) {
    return {values.begin(), values.end()};
  }

  /// Where the tuned kernel computes its own, these have the same bits, for the general one.
  static std::vector<std::complex<Real>> twiddles(const TripConstants& trip) {
    const wk::Tile& tile = trip.tile;
    std::vector<std::complex<Real>> table;
    for (int s = 0; s < tile.stages; ++s) {
      if (!tile.has_table(s)) continue;
      const int known = tile.frequency_weight(s);
      const Extent order = Extent{known} * tile.digits[s].radix;
      const core::UnitRoots<Wide> roots(order);
      for (int seed = 0; seed < wk::seed_count(tile.digits[s].radix); ++seed) {
        const auto series = wk::RootSeries::of<Real>(order, wk::seed_limit(known, seed));
        const auto computed = [&](unsigned k) {
          const auto [re, im] = series.template root<Real>(k);
          return std::complex<Real>(re, im);
        };
        for (int k = 0; k < known; ++k)
          table.push_back(trip.tabled ? std::complex<Real>(roots(k << seed)) : computed(k << seed));
      }
    }
    return table;
  }

  /// A tuned kernel's constants, for the general one. At run time they might be rounded otherwise.
  static std::vector<wk::Complex<Real>> right_angle(const wk::Tile& tile) {
    static constexpr auto all = [] {
      std::array<wk::Complex<Real>, (1 << max_seeds) * ((1 << max_seeds) + 1) / 2> table{};
      auto next = table.begin();
      for (int radix = 1; next != table.end(); ++radix) {
        for (int r = 0; r < radix; ++r) *next++ = wk::right_angle_twiddle<Real>(r, radix);
      }
      return table;
    }();
    const int radix = tile.digits[0].radix;
    const auto first = all.begin() + radix * (radix - 1) / 2;
    return {first, first + radix};
  }

  /// Returns the chirp, and fills the filter at the lags that are used.
  static Values bluestein(const FullAxis& whole, Values& filter) {
    const core::UnitRoots<Wide> roots(2 * whole.length);
    Values chirp;
    for (Extent n = 0; n < whole.length; ++n) {
      const Value root = roots(n * n % (2 * whole.length));
      chirp.push_back(whole.sign < 0 ? root : std::conj(root));
      if (n < whole.outputs) filter.begin()[n] = std::conj(chirp.back());
      if (n > 0 && n < whole.inputs) filter.end()[-n] = std::conj(chirp.back());
    }
    return chirp;
  }

  /// Returns the two permutations, and fills the filter, which is Hartley's for real data.
  static std::vector<std::uint16_t> rader(const FullAxis& whole, bool real, Values& filter) {
    const auto count = static_cast<std::size_t>(whole.length - 1);
    const Extent generator = core::primitive_root(whole.length);
    std::vector<std::uint16_t> powers(2 * count);
    Extent power = 1;
    for (std::size_t j = 0; j < count; ++j, power = power * generator % whole.length) {
      powers[j] = powers[count + (count - j) % count] = static_cast<std::uint16_t>(power);
    }
    const core::UnitRoots<Wide> roots(whole.length);
    for (std::size_t lag = 0; lag < count; ++lag) {
      const Value root = roots(powers[count + lag]);
      filter[lag] = real             ? Value(root.real() - root.imag())
                    : whole.sign < 0 ? root
                                     : std::conj(root);
      if (lag > 0) filter[filter.size() - count + lag] = filter[lag];
    }
    return powers;
  }

  /// The forward transform over its length, by Stockham passes of each prime factor. It runs once
  /// for a plan, on at most a tile, and only its precision matters.
  static Values normalised_spectrum(Values data) {
    const std::size_t length = data.size();
    const core::UnitRoots<Wide> unit_roots(std::ssize(data));
    Values roots(length);
    for (std::size_t k = 0; k < length; ++k) roots[k] = unit_roots(static_cast<Extent>(k));
    Values next(length);
    std::size_t done = 1;
    for (const Extent prime : core::prime_factors(std::ssize(data))) {
      const auto radix = static_cast<std::size_t>(prime);
      const std::size_t rest = length / done / radix;
      for (std::size_t k = 0; k < done * radix; ++k) {
        const Value* source = &data[k % done * radix * rest];
        Value* target = &next[k * rest];
        std::copy_n(source, rest, target);
        for (std::size_t r = 1, turn = k; r < radix; ++r) {
          const Value w = roots[turn * rest];
          for (std::size_t m = 0; m < rest; ++m) {
            const Value x = source[r * rest + m];
            target[m] += Value(x.real() * w.real() - x.imag() * w.imag(),
                               x.real() * w.imag() + x.imag() * w.real());
          }
          turn += turn + k < done * radix ? k : k - done * radix;
        }
      }
      data.swap(next);
      done *= radix;
    }
    for (Value& bin : data) bin /= static_cast<Wide>(length);
    return data;
  }
};

}  // namespace

TableOffsets append_tables(const KernelLayout& layout, TableImage& image) {
  TableOffsets offsets = layout.precision == Precision::f32
                             ? Tables<float, double>::append_all(layout.constants, image)
                             : Tables<double, long double>::append_all(layout.constants, image);
  for (const int side : {0, 1}) {
    const auto& op = layout.operators[side];
    if (op && op->general) offsets.operators[side] = append(std::vector{*op->general}, image);
  }
  return offsets;
}

}  // namespace wingbeat::gpu
