#pragma once

#include "gpu/kernels/lines.hpp"
#include "gpu/kernels/operators/operator.hpp"
#include "wingbeat/kernel/detail/target.hpp"

namespace wingbeat::gpu {

/// A tile's input or output in device memory, or the operator that stands for it.
template <class Spec, bool IsOutput>
class GlobalSide {
 public:
  using Real = typename Spec::Real;
  using Value = wk::Complex<Real>;
  using OwnOperator = wk::Select<IsOutput, typename Spec::Store, typename Spec::Load>;

  static constexpr SideLayout side = IsOutput ? Spec::trip.output : Spec::trip.input;
  static constexpr Format format = side.format;
  static constexpr bool streams = side.streams;
  static constexpr int divisor = Spec::trip.divisor();
  static constexpr int offset_form = IsOutput ? output_offset : input_offset;
  static constexpr int element_reals = format == Format::interleaved ? 2 : 1;

  WINGBEAT_DEVICE GlobalSide(const TripArguments& arguments, const Lines<Spec>& lines)
      : data_(static_cast<Real*>(IsOutput ? arguments.output[0] : arguments.input[0])),
        imaginary_(static_cast<Real*>(IsOutput ? arguments.output[1] : arguments.input[1])),
        scale_(static_cast<Real>(arguments.scale) * divisor),
        op_(arguments.operators[IsOutput ? 1 : 0]),
        lines_(lines) {}

  /// Moves this side of a trip on by so many elements.
  static WINGBEAT_DEVICE void move(TripArguments& arguments, long long elements) {
    for (void*& data : IsOutput ? arguments.output : arguments.input) {
      data = static_cast<Real*>(data) + elements * element_reals;
    }
    arguments.operators[IsOutput ? 1 : 0].offset += elements;
  }

  WINGBEAT_DEVICE const Lines<Spec>& lines() const { return lines_; }

  WINGBEAT_DEVICE bool is_aligned() const {
    if constexpr (is_operator<OwnOperator>) return OwnOperator::is_aligned(op_);
    return format != Format::interleaved ||
           reinterpret_cast<unsigned long long>(data_) % sizeof(Value) == 0;
  }

  template <class Index>
  WINGBEAT_DEVICE Value load(const wk::Element<Index>& element) const {
    if constexpr (is_operator<OwnOperator>) {
      return OwnOperator::load(op_, site_of(element));
    } else {
      return read(line_offset(lines_.clamp(element.line)) + offset(element.base),
                  offset(element.step), element.aligned);
    }
  }

  template <class Index>
  WINGBEAT_DEVICE void store(const wk::Element<Index>& element, const Value& value) const {
    if (!OwnOperator::guards && !lines_.has(element.line)) return;
    if constexpr (is_operator<OwnOperator>) {
      OwnOperator::store(op_, site_of(element), scaled(value));
    } else {
      write(line_offset(element.line) + offset(element.base), offset(element.step), element.aligned,
            value);
    }
  }

  template <class Index>
  WINGBEAT_DEVICE Value load_any(const wk::Element<Index>& element) const {
    return OwnOperator::load(op_, site_of(element, true));
  }

  template <class Index>
  WINGBEAT_DEVICE void store_any(const wk::Element<Index>& element, const Value& value) const {
    OwnOperator::store_any(op_, site_of(element, true), scaled(value), element.twin_is_computed);
  }

  /// `read(element)` gives any element of the tile.
  template <class Read>
  WINGBEAT_DEVICE void store_group(int line, unsigned group, const Read& read) const {
    const Site site = site_of(wk::Element<>{line}, false);
    OwnOperator::store_group(op_, site, group, [&](int column, int row, int plane) WINGBEAT_LAMBDA {
      return scaled(read(wk::Element<>{line, {column, row, plane}}));
    });
  }

  /// The factor on a bin of a convolution, for an operator that has its own.
  WINGBEAT_DEVICE Value factor(const wk::Element<>& element) const {
    return OwnOperator::factor(op_, site_of(element));
  }

  WINGBEAT_DEVICE long long line_offset(int line) const {
    return lines_.template form<offset_form, long long>(line);
  }

  /// The element at `base + step`, where `step` is a constant.
  WINGBEAT_DEVICE Value read(long long base, long long step, bool aligned) const {
    const Real* at = data_ + base * element_reals + step * element_reals;
    if constexpr (is_operator<OwnOperator>) {
      return OwnOperator::load(op_, {op_.offset + base + step, 0, 0, aligned, streams});
    } else if constexpr (format == Format::real) {
      return {wk::read_ahead<streams>(at), 0};
    } else if constexpr (format == Format::split) {
      return {*at, (imaginary_ + base)[step]};
    } else {
      return aligned ? wk::read_pair_ahead<streams>(at)
                     : Value{wk::read_alone(at), wk::read_alone(at + 1)};
    }
  }

  WINGBEAT_DEVICE void write(long long base, long long step, bool aligned, Value value) const {
    value = scaled(value);
    Real* at = data_ + base * element_reals + step * element_reals;
    if constexpr (is_operator<OwnOperator>) {
      OwnOperator::store(op_, {op_.offset + base + step, 0, 0, aligned, streams}, value);
    } else if constexpr (format == Format::real) {
      *at = value.re;
    } else if constexpr (format == Format::split) {
      *at = value.re;
      (imaginary_ + base)[step] = value.im;
    } else if (aligned) {
      wk::write_pair_behind<streams>(at, value);
    } else {
      wk::write_alone(at, value.re);
      wk::write_alone(at + 1, value.im);
    }
  }

 private:
  WINGBEAT_DEVICE Value scaled(const Value& value) const {
    return Spec::trip.scaled ? value * scale_ : value;
  }

  /// An embedding may have moved the element out of its span.
  template <class Index>
  WINGBEAT_DEVICE Site site_of(const wk::Element<Index>& element,
                               bool in_span = side.embedding == Embedding::none) const {
    constexpr long long stride = side.strides[0];
    Site site{op_.offset + line_offset(lines_.clamp(element.line)),
              offset(element.base),
              offset(element.step),
              element.aligned,
              streams,
              lines_.has(element.line),
              in_span ? element.span[0] * stride : 0};
    wk::unroll<max_axes>([&]<int axis>() WINGBEAT_LAMBDA {
      site.indices[axis] = {static_cast<int>(element.base[axis]),
                            static_cast<int>(element.step[axis]),
                            in_span ? static_cast<int>(element.span[axis]) : 0};
    });
    return site;
  }

  template <class Index>
  static WINGBEAT_DEVICE long long offset(const Index* indices) {
    long long total = 0;
    wk::unroll<max_axes>([&]<int axis>() WINGBEAT_LAMBDA {
      constexpr long long stride = side.strides[axis];
      total += indices[axis] * stride;
    });
    return total;
  }

  Real* data_;
  Real* imaginary_;
  Real scale_;
  /// A copy, which the compiler need not read again after each access to memory.
  OperatorArguments op_;
  Lines<Spec> lines_;
};

}  // namespace wingbeat::gpu
