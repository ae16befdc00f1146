#include "bench/compare/reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "bench/common/statistics.hpp"
#include "bench/common/tasks.hpp"

namespace wingbeat::bench {
namespace {

using Triple = std::array<Index, 3>;

// A sample of 64 bins gives the error to about 6%, and one of 1024 to 2%.
constexpr Index fewest_bins = 64;
constexpr Index enough_bins = 1024;
constexpr Index longest_fold = 256;
constexpr Index cheap_elements = Index{1} << 20;
constexpr Index elements_per_task = Index{1} << 20;

Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

/// std::complex multiplies through a library call that sorts out infinities.
template <class T>
struct Wide {
  T re = 0;
  T im = 0;

  Wide operator*(const Wide& other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }
  void operator+=(const Wide& other) {
    re += other.re;
    im += other.im;
  }
};

/// The twiddle for the product `j * k` in a transform of length `n`.
template <class T>
Wide<T> root(Index j, Index k, Index n, bool inverse) {
  __extension__ using Product = __int128;
  auto turns = static_cast<Index>(static_cast<Product>(j) * k % n);
  if (2 * turns > n) turns -= n;
  // libc++'s pi_v has only the digits of a double.
  const T angle = 2 * std::acos(T{-1}) * static_cast<T>(turns) / static_cast<T>(n);
  return {std::cos(angle), inverse ? std::sin(angle) : -std::sin(angle)};
}

template <class T>
std::vector<Wide<T>> roots(Index count, Index step, Index k, Index n, bool inverse) {
  std::vector<Wide<T>> table;
  table.reserve(static_cast<std::size_t>(count));
  for (Index j = 0; j < count; ++j) table.push_back(root<T>(j * step, k, n, inverse));
  return table;
}

/// A divisor of each extent, with at most `enough_bins` in all, shared out from the last axis.
Triple choose_fold(const Triple& extents) {
  Triple fold{1, 1, 1};
  Index room = enough_bins;
  for (std::size_t axis = 3; axis-- > 0;) {
    for (Index m = std::min({extents[axis], room, longest_fold}); m > 1 && fold[axis] == 1; --m) {
      if (extents[axis] % m == 0) fold[axis] = m;
    }
    room /= fold[axis];
  }
  return fold;
}

/// One array of the batch, and the first of its evenly spaced bins along each axis.
struct Probe {
  Index array;
  Triple first_bin;
};

std::vector<Probe> choose_probes(const Transform& transform, const Triple& extents,
                                 const Triple& fold) {
  const Index bins = fold[0] * fold[1] * fold[2];
  const Index affordable =
      std::min({ceil_div(enough_bins, bins), Index{128}, cheap_elements / transform.points()});
  const Index count =
      std::max({ceil_div(fewest_bins, bins), affordable, std::min<Index>(transform.arrays(), 2)});
  std::mt19937_64 random(static_cast<std::uint64_t>(transform.points()));
  const auto below = [&](Index n) { return static_cast<Index>(random() >> 1U) % n; };
  std::vector<Probe> probes;
  for (Index i = 0; i < count; ++i) {
    // Faults gather at the ends of a batch.
    Probe probe{i == 0 ? transform.arrays() - 1 : i == 1 ? 0 : below(transform.arrays()), {}};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      probe.first_bin[axis] = below(extents[axis] / fold[axis]);
    }
    probes.push_back(probe);
  }
  return probes;
}

/// Multiplies an array by the twiddles of a probe's first bin, and folds it. Rows are cut into
/// segments, so that a table for one segment and a factor for each give every twiddle.
template <class T>
class Folder {
 public:
  Folder(const Transform& transform, const Triple& fold, const Probe& probe)
      : array_(transform.input()),
        fold_(fold),
        first_row_(probe.array * array_.planes * array_.height),
        segment_(segment_length(array_.width, fold[2])),
        row_segments_(ceil_div(array_.width, segment_)),
        by_plane_(roots<T>(array_.planes, 1, probe.first_bin[0], array_.planes, transform.inverse)),
        by_row_(roots<T>(array_.height, 1, probe.first_bin[1], array_.height, transform.inverse)),
        by_segment_(
            roots<T>(row_segments_, segment_, probe.first_bin[2], array_.width, transform.inverse)),
        by_column_(roots<T>(segment_, 1, probe.first_bin[2], array_.width, transform.inverse)) {}

  /// The share of one of `parts` equal parts of the array.
  std::vector<Wide<T>> fold_part(Index part, Index parts) const {
    std::vector<Wide<T>> folded(static_cast<std::size_t>(fold_[0] * fold_[1] * fold_[2]));
    const Index segments = array_.planes * array_.height * row_segments_;
    for (Index s = segments * part / parts; s < segments * (part + 1) / parts; ++s) {
      add_segment(s / row_segments_, s % row_segments_, folded.data());
    }
    return folded;
  }

 private:
  static Index segment_length(Index width, Index fold) {
    const auto balanced = static_cast<Index>(std::sqrt(static_cast<double>(width)));
    return std::min(width, fold * std::max<Index>(16, ceil_div(balanced, fold)));
  }

  void add_segment(Index row_of_array, Index segment, Wide<T>* folded) const {
    const Index z = row_of_array / array_.height;
    const Index y = row_of_array % array_.height;
    const Index row = first_row_ + row_of_array;
    const Index mirror = array_.mirror_row(row);
    const Index start = segment * segment_;
    const Index length = std::min(segment_, array_.width - start);
    const Wide<T> factor = by_plane_[z] * by_row_[y] * by_segment_[segment];
    Wide<T>* target = folded + (z % fold_[0] * fold_[1] + y % fold_[1]) * fold_[2];
    for (Index residue = 0; residue < fold_[2]; ++residue) {
      Wide<T> sum;
      for (Index c = residue; c < length; c += fold_[2]) {
        const Sample sample = input_at(array_, row, mirror, start + c);
        sum += Wide<T>{sample.re, sample.im} * by_column_[c];
      }
      target[residue] += factor * sum;
    }
  }

  Array array_;
  Triple fold_;
  Index first_row_;
  Index segment_;
  Index row_segments_;
  std::vector<Wide<T>> by_plane_;
  std::vector<Wide<T>> by_row_;
  std::vector<Wide<T>> by_segment_;
  std::vector<Wide<T>> by_column_;
};

/// By the definition, one axis after another.
template <class T>
void direct_transform(std::vector<Wide<T>>& data, const Triple& shape, bool inverse) {
  Index stride = 1;
  for (std::size_t axis = 3; axis-- > 0; stride *= shape[axis]) {
    const Index n = shape[axis];
    const auto table = roots<T>(n, 1, 1, n, inverse);
    std::vector<Wide<T>> result(data.size());
    for (Index i = 0; i < std::ssize(data); ++i) {
      const Index k = i / stride % n;
      Wide<T> sum;
      for (Index j = 0, turns = 0; j < n; ++j) {
        sum += data[i + (j - k) * stride] * table[turns];
        turns += turns + k < n ? k : k - n;
      }
      result[i] = sum;
    }
    data = std::move(result);
  }
}

/// Calls `found(array, bin, re, im)` for each sampled bin.
template <class T, class Found>
void sample_bins(const Transform& transform, int threads, const Found& found) {
  const Array input = transform.input();
  const Triple extents{input.planes, input.height, input.width};
  const Triple fold = choose_fold(extents);
  const auto probes = choose_probes(transform, extents, fold);
  // The parts do not depend on the threads, so neither do the bits of the sum.
  const Index parts = std::min<Index>(ceil_div(transform.points(), elements_per_task), 64);
  std::vector<std::vector<Wide<T>>> shares(probes.size() * static_cast<std::size_t>(parts));
  run_tasks(std::ssize(shares), threads, [&](Index task) {
    shares[task] = Folder<T>(transform, fold, probes[task / parts]).fold_part(task % parts, parts);
  });

  for (Index p = 0; p < std::ssize(probes); ++p) {
    auto& bins = shares[p * parts];
    for (Index part = 1; part < parts; ++part) {
      for (std::size_t i = 0; i < bins.size(); ++i) bins[i] += shares[p * parts + part][i];
    }
    direct_transform(bins, fold, transform.inverse);
    for (Index i = 0; i < std::ssize(bins); ++i) {
      Triple bin{i / fold[2] / fold[1], i / fold[2] % fold[1], i % fold[2]};
      for (std::size_t axis = 0; axis < 3; ++axis) {
        bin[axis] = probes[p].first_bin[axis] + bin[axis] * (extents[axis] / fold[axis]);
      }
      found(probes[p].array, bin, bins[i].re, bins[i].im);
    }
  }
}

}  // namespace

Reference::Reference(const Transform& transform, int threads) {
  const Array output = transform.output();
  const auto record = [&](Index array, const Triple& bin, long double re, long double im) {
    Index row = (array * output.planes + bin[0]) * output.height + bin[1];
    Index column = bin[2];
    if (output.is_symmetric() && 2 * column > output.width) {
      row = output.mirror_row(row);
      column = output.mirror_column(column);
      im = -im;
    }
    for (Index part = 0; part < output.scalars_per_element(); ++part) {
      offsets_.push_back(output.offset(row, column) + part);
      values_.push_back(part == 0 ? re : im);
    }
    if (output.domain == Domain::halfcomplex && output.mirror_column(column) != column) {
      offsets_.push_back(output.offset(row, output.mirror_column(column)));
      values_.push_back(im);
    }
  };
  if (transform.is_double) {
    sample_bins<long double>(transform, threads, record);
  } else {
    sample_bins<double>(transform, threads, record);
  }
}

double Reference::error(const std::vector<double>& found) const {
  if (found.size() != values_.size()) return absent;
  long double difference = 0;
  long double size = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    difference += (found[i] - values_[i]) * (found[i] - values_[i]);
    size += values_[i] * values_[i];
  }
  return static_cast<double>(std::sqrt(difference / size));
}

}  // namespace wingbeat::bench
