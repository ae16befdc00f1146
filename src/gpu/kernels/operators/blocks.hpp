#pragma once

#include "gpu/kernels/operators/array.hpp"

// The operators of a convolution along one axis. They stand for [item][block][length][inner].

namespace wingbeat::gpu {

template <class Memory, auto Shape>
class Blocks : public Operator {
 public:
  using Real = typename Memory::Real;
  using Value = wk::Complex<Real>;

  static WINGBEAT_DEVICE bool is_aligned(const OperatorArguments& arguments) {
    return Memory::is_aligned(arguments);
  }

  /// Pads with zeros.
  static WINGBEAT_DEVICE Value load(const OperatorArguments& arguments, const Site& site) {
    const BlockShape& shape = shape_of<Shape>(arguments.general, &GeneralOperator::block);
    const At at(site, shape.length, shape.inner);
    Value value = read(arguments, shape, at, site);
    if (shape.right_angle) value.im = -read(arguments, shape, at.in_second_half(), site).re;
    return shape.conjugated ? conj(value) : value;
  }

  /// Keeps the first `step` results of each block.
  static WINGBEAT_DEVICE void store(const OperatorArguments& arguments, const Site& site,
                                    Value value) {
    const BlockShape& shape = shape_of<Shape>(arguments.general, &GeneralOperator::block);
    const At at(site, shape.length, shape.inner);
    write(arguments, shape, at, site, value);
    if (shape.right_angle) write(arguments, shape, at.in_second_half(), site, {-value.im, 0});
  }

  /// The filter's spectrum at a bin.
  static WINGBEAT_DEVICE Value factor(const OperatorArguments& arguments, const Site& site) {
    const BlockShape& shape = shape_of<Shape>(arguments.general, &GeneralOperator::block);
    const At at(site, shape.length, shape.inner);
    const long long filter =
        shape.repeats > 0 ? at.outer / static_cast<Unsigned>(shape.blocks * shape.repeats) : 0;
    if (shape.halved) {
      const auto length = static_cast<Index>(shape.length);
      const long long first = filter * (length / 2 + 1);
      if (at.split().is_below(length / 2 + 1))
        return table_entry<Real>(arguments.table, first + at.base, at.step);
      return conj(table_entry<Real>(arguments.table, first - at.base, length - at.step));
    }
    return table_entry<Real>(arguments.table,
                             (filter * shape.length + at.base) * shape.inner + at.inner,
                             at.step * shape.inner);
  }

 private:
  using At = Position<Shape.wide>;
  using Index = typename At::Index;
  using Unsigned = typename At::Unsigned;

  static WINGBEAT_DEVICE Value read(const OperatorArguments& arguments, const BlockShape& shape,
                                    At at, const Site& site) {
    const auto extent = static_cast<Index>(shape.extent);
    Index wrap = 0;
    if (shape.blocks == 1 && shape.origin == 0 && shape.period == 0) {
      if (!at.below(extent)) return {};
    } else {
      at.base += start_of(shape, at);
      const auto period = static_cast<Index>(shape.period);
      if (period != 0) wrap = at.index() < 0 ? period : at.index() >= period ? -period : 0;
      at.base += wrap;
      if (static_cast<Unsigned>(at.index()) >= static_cast<Unsigned>(extent)) return {};
    }
    const Value value = Memory::load(arguments, in_memory(shape, at, site));
    return shape.negacyclic && wrap != 0 ? -value : value;
  }

  static WINGBEAT_DEVICE void write(const OperatorArguments& arguments, const BlockShape& shape,
                                    At at, const Site& site, const Value& value) {
    if (!at.below(shape.step)) return;
    at.base += start_of(shape, at);
    if (shape.blocks * shape.step == shape.extent ||
        at.index() < static_cast<Index>(shape.extent)) {
      Memory::store(arguments, in_memory(shape, at, site), value);
    }
  }

  static WINGBEAT_DEVICE Index start_of(const BlockShape& shape, const At& at) {
    const auto block = static_cast<Index>(at.outer % static_cast<Unsigned>(shape.blocks));
    return static_cast<Index>(shape.origin) + block * static_cast<Index>(shape.step);
  }

  static WINGBEAT_DEVICE Site in_memory(const BlockShape& shape, const At& at, const Site& site) {
    const Unsigned item = at.outer / static_cast<Unsigned>(shape.blocks);
    auto place = static_cast<long long>(item);
    if (shape.array_items != 0) {
      const auto items = static_cast<Unsigned>(shape.array_items);
      const auto repeats = static_cast<Unsigned>(shape.repeats);
      const long long repeat = item / items % repeats;
      const long long filter = item / items / repeats;
      place = (repeat * shape.repeat_step + filter * shape.filter_step) * shape.array_items +
              static_cast<long long>(item % items);
    }
    return {place * (shape.extent * shape.inner) + static_cast<long long>(at.inner),
            at.base * shape.inner, at.step * shape.inner, site.aligned};
  }
};

}  // namespace wingbeat::gpu
