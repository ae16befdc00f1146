// Linear convolution by circular ones: one padded block, or overlap-save (Stockham 1966).

#include "signal/convolution.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <wingbeat/cache.hpp>
#include <wingbeat/error.hpp>

#include "core/factor.hpp"
#include "core/text.hpp"
#include "cpu/range.hpp"
#include "cpu/stored.hpp"

namespace wingbeat::signal {
namespace {

using core::concat;

std::string name_of(const std::vector<Extent>& shape, ElementType type,
                    const std::vector<Extent>& filter_shape, const ConvolutionOptions& options) {
  constexpr const char* modes[] = {"full ", "same-size ", "valid ", "circular ", "causal "};
  const auto times = [](Extent count) { return count == 1 ? "" : concat(count, " x "); };
  const bool known = is_at_most(options.mode, ConvolutionMode::causal);
  return concat(known ? modes[static_cast<int>(options.mode)] : "",
                options.correlate ? "correlation of " : "convolution of ", times(options.batch),
                core::join(shape, "x"), " ", core::name_of(type), " with ", times(options.filters),
                core::join(filter_shape, "x"));
}

ConvolutionAxis axis_of(Extent n, Extent m, const ConvolutionOptions& options) {
  switch (options.mode) {
    case ConvolutionMode::full:
      return {n, m, n + m - 1, 0};
    case ConvolutionMode::same:
      return {n, m, n, (m - 1) / 2};
    case ConvolutionMode::valid:
      return {n, m, std::abs(n - m) + 1, std::min(n, m) - 1};
    case ConvolutionMode::circular:
    case ConvolutionMode::causal:
      break;
  }
  return {n, m, n, options.correlate ? m - 1 : 0};
}

ElementType arithmetic_type(ElementType type) {
  if (stored_type_of(type) == StoredType::native) return type;
  return core::is_complex(type) ? ElementType::complex64 : ElementType::float32;
}

/// The few smooth lengths from `least` on that cost the least. All but the shortest are even.
std::vector<Extent> fast_lengths(Extent least) {
  constexpr std::size_t wanted = 3;
  const auto power = static_cast<Extent>(std::bit_ceil(static_cast<std::size_t>(least)));
  std::vector<Extent> lengths = core::smooth_numbers(least, power, 7);
  std::erase_if(lengths, [](Extent n) { return n % (n > 64 ? 8 : 2) != 0 && n > 1; });
  std::ranges::stable_sort(lengths, {}, [](Extent n) { return n * (transform_cost(n) + 4); });
  lengths.resize(std::min(lengths.size(), wanted));
  if (std::ranges::find(lengths, power) == lengths.end()) lengths.push_back(power);
  return lengths;
}

}  // namespace

Convolution::Convolution(const std::vector<Extent>& shape, const ConvolutionTypes& given,
                         const std::vector<Extent>& filter_shape, const ConvolutionOptions& options)
    : name(name_of(shape, given.input, filter_shape, options)),
      types(given),
      type(arithmetic_type(given.input)),
      mode(options.mode),
      correlates(options.correlate),
      signals(options.batch),
      filters(options.filters),
      results(signals == 1 ? filters : signals) {
  if (!is_at_most(mode, ConvolutionMode::causal)) {
    refuse("the mode is none of full, same, valid, circular and causal");
  }
  if (!is_at_most(type, ElementType::complex128)) refuse("convert the data to float32 or float64");
  if (arithmetic_type(types.filter) != type || arithmetic_type(types.output) != type) {
    refuse("the types must be all real or all complex, and all double or none");
  }
  if (shape.size() != filter_shape.size() || shape.empty() || shape.size() > axes.size()) {
    refuse("the signal and the filter need the same rank, from 1 to 3");
  }
  if (signals < 0 || filters < 0 || (filters == 0 ? results != 0 : results % filters != 0)) {
    refuse("give as many filters as signals, or a number that divides them, or just one signal");
  }
  std::vector<Extent> padded{results};
  bool longer = false;
  bool shorter = false;
  for (std::size_t a = 0; a < shape.size(); ++a) {
    const Extent n = shape[a];
    const Extent m = filter_shape[a];
    if (n < 1 || m < 1) refuse("every length must be at least 1");
    if (mode == ConvolutionMode::circular && m > n) {
      refuse("the filter is longer than the signal; pad the signal, or use mode full");
    }
    if (n > 1 || m > 1) padded.insert(padded.end(), {4, std::max(n, m)});
    if (!product_fits(padded)) refuse("it has more elements than any memory holds");
    longer = longer || (m > n && n > 1);
    shorter = shorter || (m < n && m > 1);
    const ConvolutionAxis axis = axis_of(n, m, options);
    output_shape.push_back(axis.output);
    if (n > 1 || m > 1) axes = {axes[1], axes[2], axis};
  }
  if (mode == ConvolutionMode::valid && longer && shorter) {
    refuse("mode valid needs one array to be at least as long as the other on every axis");
  }
  while (first_axis > 0 && axes[first_axis - 1].signal + axes[first_axis - 1].filter > 2) {
    --first_axis;
  }
}

void Convolution::refuse(const char* cause) const {
  throw InvalidArgument(concat(name, ": ", cause));
}

const void* Convolution::host_taps(const View& view) const {
  check_view(view, filter(), name, "filter", false, false);
  if (view.space() != MemorySpace::host) {
    refuse("the filter must be in host memory; or plan with its type, and pass it to execute");
  }
  return view.data();
}

std::vector<Blocking> Convolution::blockings(int axis) const {
  const auto [n, m, output, start] = axes[static_cast<std::size_t>(axis)];
  const bool circular = mode == ConvolutionMode::circular;
  std::vector<Blocking> found;
  const auto whole = [&, n = n, output = output, start = start](Extent length) {
    found.push_back({length, 1, output, 0, start, n});
  };
  const auto overlapped = [&, m = m, output = output, start = start](Extent length) {
    const Extent step = std::min(length - m + 1, output);
    found.push_back(
        {length, core::ceil_div(output, step), step, start - (m - 1), m - 1, length, circular});
  };
  // What wraps round may land on results that are not kept.
  const Extent least = circular ? n + m - 1 : std::max({n + m - 1 - start, start + output, m});
  if (circular) whole(n);
  for (const Extent length : fast_lengths(least)) circular ? overlapped(length) : whole(length);
  for (Extent length = 16; length < least; length *= 2) {
    if (4 * length >= 5 * m) overlapped(length);
  }
  return found;
}

Problem Convolution::filter_transform(const Blockings& chosen, bool halved) const {
  const Problem problem(halved && !is_complex() ? Kind::r2c : Kind::c2c, core::precision_of(type),
                        {chosen[0].length, chosen[1].length, chosen[2].length});
  return problem.norm(Norm::forward).in_place();
}

template <class T>
int Convolution::place_filter(const void* taps, Extent number, const Blockings& chosen, bool halved,
                              std::complex<T>* block) const {
  const bool packed = halved && !is_complex();
  const Extent row = 2 * (packed ? core::half_spectrum(chosen[2].length) : chosen[2].length);
  const Extent reals = chosen[0].length * chosen[1].length * row;
  const Extent parts = is_complex() ? 2 : 1;
  const Extent step = packed ? 1 : 2;
  T* values = reinterpret_cast<T*>(block);
  std::fill_n(values, reals, T{0});

  // Index i is of the filter once it is reversed, if it is.
  const auto tap = [&](std::size_t a, Extent i) { return correlates ? axes[a].filter - 1 - i : i; };
  const auto place = [&](std::size_t a, Extent i) {
    return i - chosen[a].shift + (i < chosen[a].shift ? chosen[a].length : 0);
  };
  for (Extent i = 0; i < axes[0].filter; ++i) {
    for (Extent j = 0; j < axes[1].filter; ++j) {
      const Extent line = (number * axes[0].filter + tap(0, i)) * axes[1].filter + tap(1, j);
      T* out = values + (place(0, i) * chosen[1].length + place(1, j)) * row;
      const auto load = [&](Extent first, Extent end) {
        for (Extent part = 0; part < parts && first < end; ++part) {
          cpu::load_run({const_cast<void*>(taps), stored_type_of(types.filter),
                         (line * axes[2].filter + tap(2, first)) * parts + part, end - first,
                         correlates ? -parts : parts},
                        out + place(2, first) * step + part, step);
        }
      };
      load(0, chosen[2].shift);
      load(chosen[2].shift, axes[2].filter);
    }
  }
  for (Extent i = 1; correlates && is_complex() && i < reals; i += 2) values[i] = -values[i];
  const int exponent = cpu::exponent_of(cpu::peak_of(values, reals));
  if (std::abs(exponent) <= cpu::half_range<T> / 4) return 0;
  cpu::scale_by(-exponent, values, reals);
  return exponent;
}

template <class T>
FilterSpectra<T> Convolution::filter_spectra(const void* taps, const Blockings& chosen, bool halved,
                                             PlanOptions options) const {
  const Problem problem = filter_transform(chosen, halved);
  const Extent each = problem.output_size();
  FilterSpectra<T> spectra{std::vector<std::complex<T>>(static_cast<std::size_t>(filters * each)),
                           {}};
  for (Extent f = 0; f < filters; ++f) {
    spectra.exponents.push_back(
        place_filter(taps, f, chosen, halved, spectra.bins.data() + f * each));
  }
  cached_plan(problem.batch(filters),
              {.threads = options.threads, .executor = std::move(options.executor)})
      .execute(spectra.bins);
  return spectra;
}

template int Convolution::place_filter(const void*, Extent, const Blockings&, bool,
                                       std::complex<float>*) const;
template int Convolution::place_filter(const void*, Extent, const Blockings&, bool,
                                       std::complex<double>*) const;
template FilterSpectra<float> Convolution::filter_spectra(const void*, const Blockings&, bool,
                                                          PlanOptions) const;
template FilterSpectra<double> Convolution::filter_spectra(const void*, const Blockings&, bool,
                                                           PlanOptions) const;

double transform_cost(Extent length) {
  const auto passes = [](Extent n) { return std::log2(static_cast<double>(n)); };
  double cost = 0;
  for (const Extent prime : core::prime_factors(length)) {
    // A large prime takes two transforms of more than twice its length.
    cost += prime == 2 ? 1 : std::min(passes(prime) + 0.3 * prime, 6 * passes(4 * prime));
  }
  return cost;
}

std::string describe(const Convolution& convolution, const Blockings& chosen) {
  std::vector<Extent> lengths;
  Extent blocks = convolution.results;
  for (auto a = static_cast<std::size_t>(convolution.first_axis); a < chosen.size(); ++a) {
    lengths.push_back(chosen[a].length);
    blocks *= chosen[a].blocks;
  }
  return concat(blocks, blocks == 1 ? " block of " : " blocks of ", core::join(lengths, "x"));
}

}  // namespace wingbeat::signal
