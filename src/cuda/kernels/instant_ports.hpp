#pragma once

#include "cuda/kernels/instant_tile.hpp"

// The copies of an instant kernel between device memory and shared memory.

namespace wingbeat::cuda::instant {

template <class Real>
WINGBEAT_DEVICE void fetch(Shape shape, unsigned cell, const char* at, long long to_imaginary) {
  if (shape == Shape::pair) return start_copy<wk::Pair<Real>>(cell, at);
  start_copy<Real>(cell, at);
  if (shape == Shape::parts) start_copy<Real>(cell + sizeof(Real), at + to_imaginary);
}

template <class Real>
WINGBEAT_DEVICE void deliver(Shape shape, const wk::Complex<Real>& value, char* at,
                             long long to_imaginary) {
  if (shape == Shape::pair) {
    return wk::write_pair(in_device_memory(reinterpret_cast<wk::Pair<Real>*>(at)), value);
  }
  *in_device_memory(reinterpret_cast<Real*>(at)) = value.re;
  if (shape == Shape::parts)
    *in_device_memory(reinterpret_cast<Real*>(at + to_imaginary)) = value.im;
}

/// A tile that is a box in memory. The threads take its elements in the order of their addresses.
template <class Real, bool IsOutput>
class Box {
 public:
  static WINGBEAT_DEVICE void copy(const Tile<Real>& tile) {
    const Port& port = IsOutput ? tile.script.output : tile.script.input;
    char* first = port.parts[0] + tile.form(IsOutput ? output_offset : input_offset);
    if (port.shape == Shape::pair) {
      if (port.rank == 1) return walk<1>(tile, port, Shape::pair, first);
      if (port.rank == 2) return walk<2>(tile, port, Shape::pair, first);
      if (port.rank == 3) return walk<3>(tile, port, Shape::pair, first);
    } else if (port.shape == Shape::real) {
      if (port.rank == 1) return walk<1>(tile, port, Shape::real, first);
      if (port.rank <= 3) return walk<3>(tile, port, Shape::real, first);
    }
    walk<max_box_rank>(tile, port, port.shape, first);
  }

  /// Where a block fills a multiprocessor, this keeps memory busy while it computes.
  static WINGBEAT_DEVICE void prefetch(const Tile<Real>& tile) {
    const Script& script = tile.script;
    if (wk::block_index() >= script.prefetching_tiles) return;
    if (tile.lines_of(wk::block_index() + script.ahead) < script.lines) return;
    char* first = script.input.parts[0] + tile.form(input_offset, 0, script.ahead);
    const unsigned step = script.prefetch_step;
    WINGBEAT_UNROLL_BY(1)
    for (unsigned e = tile.thread * step; e < script.elements; e += script.threads * step) {
      prefetch_to_l2(address_of<max_box_rank - 1>(script.input, first, e));
    }
  }

 private:
  template <int Rank>
  static WINGBEAT_DEVICE void walk(const Tile<Real>& tile, const Port& port, Shape shape,
                                   char* first) {
    const unsigned threads = tile.script.threads;
    const auto scale = static_cast<Real>(tile.script.scale);
    const long long to_imaginary = port.parts[1] - port.parts[0];
    const unsigned last = 2 * tile.slots - 1;
    unsigned element = tile.thread;
    if constexpr (IsOutput && Rank == 1) {
      // The threads shift along so that warps write whole cache lines.
      const auto address = static_cast<unsigned>(reinterpret_cast<unsigned long long>(first));
      element += (0U - address) % 128 / (shape == Shape::pair ? 2 * sizeof(Real) : sizeof(Real));
      if (element >= threads) element -= threads;
    }
    unsigned entry = element;
    Cells next = look_up<Cells>(port.table, entry);
    WINGBEAT_UNROLL_BY(1)
    for (unsigned left = port.rounds; left-- > 0;) {
      const Cells cells = next;
      if (left > 0) next = look_up<Cells>(port.table, entry += threads);
      unsigned indices[batch];
      wk::Complex<Real> values[batch];
      WINGBEAT_UNROLL
      for (int i = 0; i < batch; ++i) {
        indices[i] = i % 2 == 0 ? cells.words[i / 2] & 0xffffU : cells.words[i / 2] >> 16U;
        // Every element is read, so that no read waits for a branch.
        if constexpr (IsOutput)
          values[i] = result(shape, indices[i] < last ? indices[i] : last, scale);
      }
      WINGBEAT_UNROLL
      for (int i = 0; i < batch; ++i, element += threads) {
        char* at = address_of<Rank>(port, first, element);
        if (indices[i] > last) continue;
        if constexpr (IsOutput) {
          deliver(shape, values[i], at, to_imaginary);
        } else {
          fetch<Real>(shape, Tile<Real>::cell(indices[i]), at, to_imaginary);
        }
      }
    }
  }

  template <int Rank>
  static WINGBEAT_DEVICE char* address_of(const Port& port, char* at, unsigned element) {
    constexpr bool is_near = Rank < max_box_rank;
    using Sum = wk::Select<is_near, unsigned, long long>;
    Sum reals = element * static_cast<Sum>(port.jumps[0]);
    WINGBEAT_UNROLL
    for (int i = 1; i < Rank; ++i) {
      reals += __umulhi(element, port.reciprocals[i]) * static_cast<Sum>(port.jumps[i]);
    }
    return reinterpret_cast<char*>(reinterpret_cast<Real*>(at) +
                                   static_cast<wk::Select<is_near, int, long long>>(reals));
  }

  static WINGBEAT_DEVICE wk::Complex<Real> result(Shape shape, unsigned index, Real scale) {
    if (shape == Shape::real) return {read_shared<Real>(Tile<Real>::cell(index)) * scale, 0};
    const auto value = read_shared<wk::Complex<Real>>(Tile<Real>::cell(index & ~1U));
    return {value.re * scale, value.im * (index % 2 != 0 ? -scale : scale)};
  }
};

/// One line of a tile that has every so many elements, its rows, of an axis on which an operator
/// works. Each thread keeps to one line.
template <class Real, bool IsOutput>
class Comb {
 public:
  using Value = wk::Complex<Real>;

  WINGBEAT_DEVICE explicit Comb(const Tile<Real>& tile)
      : script_(tile.script),
        port_(IsOutput ? script_.output : script_.input),
        step_(script_.by_lines.divide(script_.threads)),
        first_row_(script_.by_lines.divide(tile.thread)) {
    const unsigned line = tile.thread - first_row_ * script_.lines;
    if (first_row_ >= step_ || line >= tile.lines) first_row_ = script_.rows;
    first_slot_ = line * script_.line_pitch;
    position_ = tile.form(axis_position, line);
    origin_ = port_.parts[0] + tile.form(IsOutput ? output_offset : input_offset, line);
    kept_ = port_.end.row + (position_ < port_.end.position ? 1 : 0);
    if (port_.halved && position_ == 0) dc_ = 0;
    if (port_.halved && position_ == port_.nyquist.position) nyquist_ = port_.nyquist.row;
  }

  WINGBEAT_DEVICE void load() const {
    if (port_.op == Operator::chirp_filter) return sample_filter();
    const bool mirrored = port_.op == Operator::half_spectrum;
    walk(mirrored, [&](unsigned /*row*/, unsigned place, const char* at) WINGBEAT_LAMBDA {
      fetch<Real>(port_.shape, place, at, port_.parts[1] - port_.parts[0]);
    });
    finish_copies();
    WINGBEAT_UNROLL_BY(2)
    for (unsigned row = first_row_; row < script_.rows; row += step_) {
      const unsigned place = place_of(row);
      Value value = read_shared<Value>(place);
      if (is_real_bin(row) || port_.shape == Shape::real) value.im = 0;
      if (row >= kept_) {
        value = mirrored ? conj(value) : Value{};
      } else if (!mirrored) {
        value = value * chirp(index(row)) * (port_.halved && !is_real_bin(row) ? 2 : 1);
      }
      store_shared(place, value);
    }
  }

  /// A backward trip ends with the chirp, and a forward one with half a spectrum.
  template <Operator Op>
  WINGBEAT_DEVICE void store() const {
    const auto scale = static_cast<Real>(script_.scale);
    const bool with_twins =
        Op == Operator::half_spectrum && 2 * position_ % script_.whole.first_piece != 0;
    walk(with_twins, [&](unsigned row, unsigned place, char* at) WINGBEAT_LAMBDA {
      Value value = read_shared<Value>(place);
      if constexpr (Op == Operator::chirp) value = value * chirp(index(row));
      if (is_real_bin(row)) value.im = 0;
      value = {value.re * scale, value.im * (row < kept_ ? scale : -scale)};
      deliver(
          Op == Operator::half_spectrum && port_.shape != Shape::pair ? Shape::parts : port_.shape,
          value, at, port_.parts[1] - port_.parts[0]);
    });
  }

 private:
  /// Visits this thread's rows that are in memory, and perhaps the others, each at its twin.
  template <class Visit>
  WINGBEAT_DEVICE void walk(bool with_twins, const Visit& visit) const {
    constexpr unsigned together = 4;
    const unsigned end = with_twins ? script_.rows : kept_;
    const long long jump = port_.stride * script_.whole.weight * step_;
    const long long both_ends = script_.whole.length * port_.stride;
    long long offset = (position_ + first_row_ * script_.whole.weight) * port_.stride;
    WINGBEAT_UNROLL_BY(1)
    for (unsigned row = first_row_; row < end;) {
      unsigned places[together];
      WINGBEAT_UNROLL
      for (unsigned i = 0; i < together; ++i) {
        places[i] = place_of(row + i * step_ < end ? row + i * step_ : row);
      }
      WINGBEAT_UNROLL
      for (unsigned i = 0; i < together; ++i, row += step_, offset += jump) {
        if (row < end) visit(row, places[i], origin_ + (row < kept_ ? offset : both_ends - offset));
      }
    }
  }

  WINGBEAT_DEVICE void sample_filter() const {
    const Whole& whole = script_.whole;
    WINGBEAT_UNROLL_BY(1)
    for (unsigned row = first_row_; row < script_.rows; row += step_) {
      const long long n = position_ + row * whole.weight;
      const bool is_used = n < whole.outputs || whole.padded - n < whole.inputs;
      const auto lag = static_cast<double>(n < whole.outputs ? n : whole.padded - n);
      store_shared(place_of(row), is_used ? conj(chirp(lag)) : Value{});
    }
  }

  WINGBEAT_DEVICE unsigned place_of(unsigned row) const {
    return Tile<Real>::at(first_slot_ + look_up<unsigned short>(port_.table, row));
  }
  WINGBEAT_DEVICE bool is_real_bin(unsigned row) const { return row == dc_ || row == nyquist_; }
  WINGBEAT_DEVICE double index(unsigned row) const {
    return static_cast<double>(position_ + row * script_.whole.weight);
  }
  /// exp(sign pi i n^2 / length).
  WINGBEAT_DEVICE Value chirp(double n) const {
    return root_of_product<Real>(n, script_.whole.sign < 0 ? n : -n, script_.chirp_order);
  }

  const Script& script_;
  const Port& port_;
  unsigned step_;
  unsigned first_row_;
  unsigned first_slot_;
  long long position_;
  char* origin_;
  /// The rows that are in memory.
  unsigned kept_;
  unsigned dc_ = nowhere;
  unsigned nyquist_ = nowhere;
};

}  // namespace wingbeat::cuda::instant
