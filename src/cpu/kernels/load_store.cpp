// The load and store operators that bring lines of any layout into a tile and out again.

#include "cpu/kernels/families.hpp"
#include "cpu/kernels/lanes.hpp"
#include "cpu/kernels/mirror.hpp"
#include "cpu/kernels/prefetch.hpp"

namespace wingbeat::cpu::WINGBEAT_TARGET {
namespace {

template <class T>
bool is_interleaved(const Lines& lines) {
  return lines.im == lines.re + sizeof(T);
}

/// Moves a value from memory to the tile, or back.
template <bool Load, class Value>
WINGBEAT_INLINE void move(Byte* tile, Byte* memory) {
  write(Load ? tile : memory, read<Value>(Load ? memory : tile));
}

/// Up to a vector of contiguous lines, through transposes.
template <class P, bool Load>
WINGBEAT_INLINE void move_rows(const Tile& tile, Byte* plane, Byte* first, const Lanes<P>& lines) {
  constexpr int lanes = P::lanes;
  const Index length = tile.length;
  const auto slot = [&](Index j) WINGBEAT_LAMBDA { return plane + tile.slots[j] * P::bytes; };
  P square[lanes];
  if (length < lanes) {
    unroll<lanes>([&]<int i>() WINGBEAT_LAMBDA {
      square[i] = Load ? load_first<P>(first + lines.offsets[i], 2 * length)
                       : P::load(slot(least(i, length - 1)));
    });
    transpose(square);
    unroll<lanes>([&]<int from_last>() WINGBEAT_LAMBDA {
      constexpr int i = lanes - 1 - from_last;
      if constexpr (!Load) {
        store_first(square[i], first + lines.offsets[i], 2 * length);
      } else if (i < length) {
        square[i].store(slot(i));
      }
    });
    return;
  }
  for (Index next = 0; next < length; next += lanes) {
    if (tile.ahead != nullptr && next % Tile::rows_for_a_fetch == 0) fetch(*tile.ahead);
    const Index j = least(next, length - lanes);
    Byte* memory = first + j * complex_size<typename P::Scalar>;
    if constexpr (Load) {
      lines.load_square(memory, square);
      unroll<lanes>([&]<int i>() WINGBEAT_LAMBDA { square[i].store(slot(j + i)); });
    } else {
      unroll<lanes>([&]<int i>() WINGBEAT_LAMBDA { square[i] = P::load(slot(j + i)); });
      lines.store_square(square, memory);
    }
  }
}

/// The same for half spectra, from both ends at once, with each bin and its mirror image paired on
/// the way.
template <class P, bool Load>
WINGBEAT_INLINE void move_bin_rows(const Mirror& mirror, const Tile& tile, Byte* plane, Byte* first,
                                   const Lanes<P>& lines) {
  using T = typename P::Scalar;
  constexpr int lanes = P::lanes;
  constexpr Index size = complex_size<T>;
  const Index half = mirror.half_length;
  const auto scale = static_cast<T>(mirror.scale);
  const auto slot = [&](Index k) WINGBEAT_LAMBDA { return plane + tile.slots[k] * P::bytes; };
  const auto move_pair = [&](Index k, bool is_first, P& front, P& back) WINGBEAT_LAMBDA {
    if constexpr (!Load) {
      front = P::load(slot(k));
      // The complex transform is periodic, so its bin h is its bin 0.
      back = P::load(slot(is_first ? 0 : half - k));
    } else if (is_first) {
      front = real_part(front);
      back = real_part(back);
    }
    mirror_pair(front, back, scale, [&](P x) WINGBEAT_LAMBDA {
      return x * TwiddleOf<P>::broadcast(mirror.twiddles + k * size);
    });
    if constexpr (Load) {
      back.store(slot(half - k));
      front.store(slot(k));
    }
  };

  // A bin in the very middle is its own image, and is not worth two transposes.
  const Index pairs = (half + 1) / 2;
  for (Index next = 0; next < pairs; next += lanes) {
    if (tile.ahead != nullptr && 2 * next % Tile::rows_for_a_fetch == 0) fetch(*tile.ahead);
    const Index k = least(next, pairs - lanes);
    Byte* low = first + k * size;
    Byte* high = first + (half - k - (lanes - 1)) * size;
    P fronts[lanes];
    P backs[lanes];
    if constexpr (Load) {
      lines.load_square(low, fronts);
      lines.load_square(high, backs);
    }
    unroll<lanes>([&]<int i>() WINGBEAT_LAMBDA {
      move_pair(k + i, i == 0 && k == 0, fronts[i], backs[lanes - 1 - i]);
    });
    if constexpr (!Load) {
      lines.store_square(fronts, low);
      lines.store_square(backs, high);
    }
  }
  if (half % 2 != 0) return;
  P front = Load ? lines.gather(first + pairs * size) : P{};
  P back = front;
  move_pair(pairs, false, front, back);
  if constexpr (!Load) lines.scatter(front, first + pairs * size);
}

template <class P, bool Load>
void move_bins(const Mirror& pairing, const Tile& given, const Lines& all) {
  // Copies, which the stores cannot be taken to change.
  const Mirror mirror = pairing;
  const Tile tile = given;
  const Lines lines = all;
  for (Index line = 0; line < lines.count; line += P::lanes) {
    move_bin_rows<P, Load>(mirror, tile, tile.data + line / P::lanes * tile.plane,
                           lines.re + line * lines.distance, {lines.distance, lines.count - line});
  }
}

/// One element of each of `count` lines, to or from one vector.
template <class P, bool Load>
WINGBEAT_INLINE void move_across(Byte* vector, const Lines& lines, Index offset, Index count) {
  using T = typename P::Scalar;
  using Reals = typename P::Reals;
  Byte* re = lines.re + offset;
  Byte* im = lines.im == nullptr ? nullptr : lines.im + offset;
  if (is_interleaved<T>(lines) && lines.distance == complex_size<T>) {
    if constexpr (Load) {
      load_first<P>(re, 2 * count).store(vector);
    } else {
      store_first(P::load(vector), re, 2 * count);
    }
  } else if (is_interleaved<T>(lines)) {
    const Lanes<P> lanes(lines.distance, count);
    Load ? lanes.gather(re).store(vector) : lanes.scatter(P::load(vector), re);
  } else if (lines.distance == Index{sizeof(T)} && count == P::lanes) {
    if constexpr (Load) {
      P::zip(read<Reals>(re), im == nullptr ? Reals{} : read<Reals>(im)).store(vector);
    } else {
      write(re, P::load(vector).real_parts());
      if (im != nullptr) write(im, P::load(vector).imaginary_parts());
    }
  } else {
    if constexpr (Load) P{}.store(vector);
    for (Index l = 0; l < count; ++l, vector += complex_size<T>) {
      move<Load, T>(vector, re + l * lines.distance);
      if (im != nullptr) move<Load, T>(vector + sizeof(T), im + l * lines.distance);
    }
  }
}

template <class P, bool Load>
void move_tile(const Tile& given, const Lines& all) {
  using T = typename P::Scalar;
  // Copies, which the stores cannot be taken to change.
  const Tile tile = given;
  const Lines lines = all;
  if (is_interleaved<T>(lines) && lines.stride == complex_size<T>) {
    for (Index line = 0; line < lines.count; line += P::lanes) {
      move_rows<P, Load>(tile, tile.data + line / P::lanes * tile.plane,
                         lines.re + line * lines.distance, {lines.distance, lines.count - line});
    }
    return;
  }
  const bool adjacent = is_interleaved<T>(lines) && lines.distance == complex_size<T>;
  const Index whole = adjacent ? lines.count / P::lanes * P::lanes : 0;
  for (Index j = 0; j < tile.length; ++j) {
    Byte* vector = tile.data + tile.slots[j] * P::bytes;
    Byte* row = lines.re + j * lines.stride;
    for (Index line = 0; line < whole; line += P::lanes, vector += tile.plane, row += P::bytes) {
      move<Load, typename P::Vector>(vector, row);
    }
    for (Index line = whole; line < lines.count; line += P::lanes, vector += tile.plane) {
      move_across<P, Load>(vector, lines, j * lines.stride + line * lines.distance,
                           least(P::lanes, lines.count - line));
    }
  }
}

template <class P>
void copy_line(const Lines& source, const Lines& target, Index length, double scale) {
  using T = typename P::Scalar;
  using Reals = typename P::Reals;
  const Lines from = source;
  const Lines to = target;
  const auto factor = static_cast<T>(scale);
  const auto is_packed = [](const Lines& line) {
    return is_interleaved<T>(line) && line.stride == complex_size<T>;
  };
  const auto is_dense = [&](const Lines& line) {
    return is_packed(line) || (line.im != nullptr && line.stride == Index{sizeof(T)});
  };
  Index j = 0;
  if (is_dense(from) && is_dense(to)) {
    for (; j + P::lanes <= length; j += P::lanes) {
      const Index in = j * from.stride;
      const Index out = j * to.stride;
      const P x = (is_packed(from) ? P::load(from.re + in)
                                   : P::zip(read<Reals>(from.re + in), read<Reals>(from.im + in))) *
                  factor;
      if (is_packed(to)) {
        x.store(to.re + out);
      } else {
        write(to.re + out, x.real_parts());
        write(to.im + out, x.imaginary_parts());
      }
    }
  } else if (is_interleaved<T>(from) && is_packed(to)) {
    for (const Lanes<P> lanes(from.stride, P::lanes); j + P::lanes <= length; j += P::lanes)
      (lanes.gather(from.re + j * from.stride) * factor).store(to.re + j * to.stride);
  } else if (is_packed(from) && is_interleaved<T>(to)) {
    for (const Lanes<P> lanes(to.stride, P::lanes); j + P::lanes <= length; j += P::lanes)
      lanes.scatter(P::load(from.re + j * from.stride) * factor, to.re + j * to.stride);
  }
  for (; j < length; ++j) {
    write(to.re + j * to.stride, read<T>(from.re + j * from.stride) * factor);
    if (to.im != nullptr) write(to.im + j * to.stride, read<T>(from.im + j * from.stride) * factor);
  }
}

template <class P, bool Factored>
WINGBEAT_INLINE void transpose_planes(const Tile& tile, const TransposedStore& store) {
  constexpr int lanes = P::lanes;
  constexpr Index size = complex_size<typename P::Scalar>;
  const Index length = tile.length;
  const Slot* slots = tile.slots;
  for (Index v = 0; v < store.vectors; ++v) {
    const Byte* plane = tile.data + v * tile.plane;
    const Byte* twiddles = store.twiddles + (Factored ? 0 : v * length * P::bytes);
    const Byte* by_plane = Factored ? store.by_plane + v * length * size : nullptr;
    Byte* out = store.out + (v * lanes - (v + 1 == store.vectors ? store.back : 0)) * store.pitch;
    for (Index next = 0; next < length; next += lanes) {
      const Index k = least(next, length - lanes);
      P square[lanes];
      unroll<lanes>([&]<int i>() WINGBEAT_LAMBDA {
        square[i] = P::load(plane + slots[k + i] * P::bytes) *
                    TwiddleOf<P>::load(twiddles + (k + i) * P::bytes);
      });
      transpose(square);
      if constexpr (Factored) {
        const auto twiddle = TwiddleOf<P>::load(by_plane + k * size);
        unroll<lanes>([&]<int i>() WINGBEAT_LAMBDA { square[i] = square[i] * twiddle; });
      }
      const Index pitch = opaque(store.pitch);
      Byte* to = out + least(next * size, store.last);
      unroll<lanes>([&]<int i>() WINGBEAT_LAMBDA { square[i].store(to + i * pitch); });
    }
  }
}

template <class P>
void transpose_tile(const Tile& tile, const TransposedStore& store) {
  if (store.by_plane == nullptr) {
    transpose_planes<P, false>(tile, store);
  } else {
    transpose_planes<P, true>(tile, store);
  }
}

template <class P>
void add(Kernels& kernels) {
  kernels.load_tile = move_tile<P, true>;
  kernels.store_tile = move_tile<P, false>;
  kernels.load_bins = move_bins<P, true>;
  kernels.store_bins = move_bins<P, false>;
  kernels.copy_line = copy_line<P>;
  kernels.transpose_tile = transpose_tile<P>;
}

}  // namespace

void add_load_store(Kernels& f32, Kernels& f64) {
  add<Packed<float>>(f32);
  add<Packed<double>>(f64);
}

}  // namespace wingbeat::cpu::WINGBEAT_TARGET
