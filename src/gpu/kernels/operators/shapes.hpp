#pragma once

#include "gpu/kernels/spectral/arguments.hpp"
#include "gpu/kernels/trip.hpp"
#include "wingbeat/kernel/detail/twiddle.hpp"

// The sizes of the operators. A tuned kernel has them as a template's argument, and a general one
// reads them from memory.

namespace wingbeat::gpu {

struct BlockShape {
  long long length;
  long long inner;
  long long blocks;
  /// Block b starts at `origin + b * step` of the array in memory, which is [item][extent][inner].
  long long step;
  long long origin;
  long long extent;
  /// If not 0, the array comes again after so many points, and is not zero past its ends.
  long long period;
  /// It comes again with the other sign.
  bool negacyclic;
  /// A block has twice `length` reals, and element n is real n less i times real `length + n`.
  bool right_angle;
  bool conjugated;
  /// Each filter serves so many arrays in a row. With 0, one serves all.
  long long repeats;
  /// If it is not 0, the arrays lie in another order, with so many items in each. These are the
  /// arrays that lie from one repeat to the next, and from one filter to the next.
  long long array_items;
  long long repeat_step;
  long long filter_step;
  /// The filters' spectra have only their lower halves.
  bool halved;
  bool wide;
};

struct BandShape {
  /// Of `size` indices, the first `low` and the last `high` are held, from these places on.
  long long size;
  long long low;
  long long high;
  long long low_start;
  long long high_start;
  /// So many after the first are halved as they are loaded, or doubled as they are stored.
  long long paired;
  long long stride;
  long long inner;
  bool wide;
};

struct R2rShape {
  /// 1 to 4 for a DCT or a DST, and 0 for the others.
  int type;
  bool sine;
  bool hartley;
  /// The FFT is a c2r.
  bool to_real;
  bool orthogonalized;
  /// The entry of the operator's table at which the bins' factors start, or -1 if they are
  /// computed.
  long long table_start;
  long long length;
  long long stride;
  /// Of the array that the operator stands for.
  long long elements;
  long long inner;
  bool wide;

  WINGBEAT_CONSTEXPR bool takes_any_bin() const { return type == 2 || type == 3; }
  WINGBEAT_CONSTEXPR unsigned groups() const {
    return type == 2 && inner == 1 ? static_cast<unsigned>((length + 1) / 2) : 0;
  }
  /// exp(-i pi a / 4n) for a up to 4n, for type 4; or else exp(-i pi a / 2n) for a below n.
  template <class Real>
  WINGBEAT_CONSTEXPR kernel::detail::RootSeries roots() const {
    return type == 4 ? kernel::detail::RootSeries::of<Real>(8 * length, 4 * length + 1)
                     : kernel::detail::RootSeries::of<Real>(4 * length, length);
  }
};

struct DctTileShape {
  /// Axis 0 is the halved one.
  int lengths[max_axes];
  long long strides[max_axes];
  /// The operator stands for the FFT's half spectrum, and not for its real side.
  bool spectrum;
  /// The entry of the operator's table at which its factors start.
  long long table_start;
  bool wide;

  /// A group is a column, with a row and a plane from their lower halves. Its bins are those at k
  /// and n - k on each slower axis, and they give the coefficients at k and n - k on every axis.
  WINGBEAT_CONSTEXPR unsigned columns() const { return (lengths[0] + 1) / 2; }
  WINGBEAT_CONSTEXPR unsigned rows() const { return lengths[1] / 2 + 1; }
  WINGBEAT_CONSTEXPR unsigned planes() const { return lengths[2] / 2 + 1; }
  WINGBEAT_CONSTEXPR unsigned groups() const {
    return spectrum ? columns() * rows() * planes() : 0;
  }
};

/// The rows of a short-time transform: one for each segment of each channel.
struct RowShape {
  SegmentShape samples;
  BinShape bins;
  /// The samples of a channel, the step between channels, and the segments of each.
  long long length;
  long long distance;
  long long segments;
  /// A spectrogram stores powers.
  bool power;
  bool wide;
};

/// An operator as a general kernel knows it. One of the shapes is its own.
struct GeneralOperator {
  enum class Kind { array, band, blocks, r2r, dct_tile, segment_load, spectrum_store };

  Kind kind = Kind::array;
  /// Of the array through which it reaches memory.
  Format format = Format::interleaved;
  Stored stored = Stored::native;
  BandShape band = {};
  BlockShape block = {};
  R2rShape r2r = {};
  DctTileShape dct_tile = {};
  RowShape row = {};
  kernel::detail::RootSeries roots = {};
  /// For `offset_of_line`.
  int loop_count = 0;
  long long loop_sizes[max_loops] = {};
  long long loop_strides[max_loops] = {};
};

}  // namespace wingbeat::gpu
