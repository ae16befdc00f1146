#pragma once

// The benchmark's data, as a function of its index. So a GPU makes its own input, and the reference
// needs no copy of it. The host and CUDA compile this same code.

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define WINGBEAT_BENCH_SHARED __host__ __device__ inline
#else
#define WINGBEAT_BENCH_SHARED inline
#endif

namespace wingbeat::bench {

using Index = std::int64_t;

/// A Hermitian array stores only columns 0 to n / 2. A halfcomplex line holds the real part of
/// bin k at column k, and its imaginary part at column n - k.
enum class Domain { real, complex, hermitian, halfcomplex };

/// Where rows lie that are not evenly spaced. They count through the batch and two leading axes,
/// which need not be transformed ones.
struct RowSpacing {
  Index planes = 1;
  Index height = 1;
  Index distance = 0;
  Index plane_stride = 0;
};

/// One side of a transform: a batch of arrays, with leading extents of 1 up to rank 3.
struct Array {
  Domain domain = Domain::complex;
  bool is_double = false;
  Index batch = 1;
  Index planes = 1;
  Index height = 1;
  /// The logical length of a row.
  Index width = 1;
  /// The elements from one row to the next.
  Index pitch = 1;
  /// Without this the array is row-major, and the next two are not used.
  bool is_strided = false;
  Index stride = 1;
  RowSpacing spacing = {};

  WINGBEAT_BENCH_SHARED Index rows() const { return batch * planes * height; }
  WINGBEAT_BENCH_SHARED Index columns() const {
    return domain == Domain::hermitian ? width / 2 + 1 : width;
  }
  WINGBEAT_BENCH_SHARED Index scalars_per_element() const {
    return domain == Domain::real || domain == Domain::halfcomplex ? 1 : 2;
  }
  /// The index of an element's first scalar.
  WINGBEAT_BENCH_SHARED Index offset(Index row, Index column) const {
    if (!is_strided) return (row * pitch + column) * scalars_per_element();
    const Index plane = row / spacing.height;
    return (plane / spacing.planes * spacing.distance +
            plane % spacing.planes * spacing.plane_stride + row % spacing.height * pitch +
            column * stride) *
           scalars_per_element();
  }
  WINGBEAT_BENCH_SHARED std::size_t element_bytes() const {
    return static_cast<std::size_t>(scalars_per_element()) * (is_double ? 8 : 4);
  }
  /// What a buffer must hold.
  WINGBEAT_BENCH_SHARED std::size_t bytes() const {
    const Index elements =
        is_strided ? offset(rows() - 1, columns() - 1) / scalars_per_element() + 1 : rows() * pitch;
    return static_cast<std::size_t>(elements) * element_bytes();
  }
  /// The same without the gaps that strides leave.
  WINGBEAT_BENCH_SHARED std::size_t data_bytes() const {
    return is_strided ? static_cast<std::size_t>(rows() * columns()) * element_bytes() : bytes();
  }
  WINGBEAT_BENCH_SHARED bool is_symmetric() const {
    return domain == Domain::hermitian || domain == Domain::halfcomplex;
  }

  /// The scalar at an `offset` of a buffer.
  WINGBEAT_BENCH_SHARED double load(const void* data, Index at) const {
    return is_double ? static_cast<const double*>(data)[at] : static_cast<const float*>(data)[at];
  }
  WINGBEAT_BENCH_SHARED void store(void* data, Index at, double value) const {
    if (is_double) {
      static_cast<double*>(data)[at] = value;
    } else {
      static_cast<float*>(data)[at] = static_cast<float>(value);
    }
  }

  /// The row, of the same array of the batch, that holds the negated frequencies.
  WINGBEAT_BENCH_SHARED Index mirror_row(Index row) const {
    const Index y = row % height;
    const Index z = row / height % planes;
    const Index first = row - z * height - y;
    return first + (z == 0 ? 0 : planes - z) * height + (y == 0 ? 0 : height - y);
  }
  WINGBEAT_BENCH_SHARED Index mirror_column(Index column) const {
    return column == 0 ? 0 : width - column;
  }
};

struct Sample {
  double re;
  double im;
};

/// Uniform in [-0.5, 0.5), from SplitMix64, and exact in the array's precision.
WINGBEAT_BENCH_SHARED double noise(Index counter, bool is_double) {
  auto z = static_cast<std::uint64_t>(counter + 1) * 0x9e3779b97f4a7c15ULL;
  z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  z = (z ^ (z >> 27U)) * 0x94d049bb133111ebULL;
  const double value = static_cast<double>(static_cast<Index>(z ^ (z >> 31U))) * 0x1p-64;
  return is_double ? value : static_cast<double>(static_cast<float>(value));
}

/// The input at any column below `width`. `mirror_row` is `array.mirror_row(row)`.
WINGBEAT_BENCH_SHARED Sample input_at(const Array& array, Index row, Index mirror_row,
                                      Index column) {
  Index index = row * array.width + column;
  double sign = array.domain == Domain::real ? 0 : 1;
  if (array.is_symmetric()) {
    const Index mirror = mirror_row * array.width + array.mirror_column(column);
    if (mirror <= index) sign = mirror == index ? 0 : -1;
    if (mirror < index) index = mirror;
  }
  return {noise(2 * index, array.is_double),
          sign == 0 ? 0 : sign * noise(2 * index + 1, array.is_double)};
}

WINGBEAT_BENCH_SHARED void write_input(void* data, const Array& array, Index row, Index mirror_row,
                                       Index column) {
  const Sample sample = input_at(array, row, mirror_row, column);
  const Index at = array.offset(row, column);
  const bool imaginary = array.domain == Domain::halfcomplex && 2 * column > array.width;
  array.store(data, at, imaginary ? -sample.im : sample.re);
  if (array.scalars_per_element() == 2) array.store(data, at + 1, sample.im);
}

/// An element's squared magnitude, twice over where it also stands for its conjugate.
WINGBEAT_BENCH_SHARED double power_at(const void* data, const Array& array, Index row,
                                      Index column) {
  const Index at = array.offset(row, column);
  const double re = array.load(data, at);
  const double im = array.scalars_per_element() == 1 ? 0 : array.load(data, at + 1);
  const bool twice = array.is_symmetric() && array.mirror_column(column) != column;
  return (twice ? 2 : 1) * (re * re + im * im);
}

}  // namespace wingbeat::bench
