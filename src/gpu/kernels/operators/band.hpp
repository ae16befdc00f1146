#pragma once

#include "gpu/kernels/operators/array.hpp"

namespace wingbeat::gpu {

/// Stands for [outer][size][inner], of whose middle axis the array in memory holds a `core::Band`.
template <class Memory, auto Shape, long long... Loops>
class Banded : public Operator {
 public:
  using Value = typename Memory::Value;

  static WINGBEAT_DEVICE bool is_aligned(const OperatorArguments& arguments) {
    return Memory::is_aligned(arguments);
  }

  static WINGBEAT_DEVICE Value load(const OperatorArguments& arguments, const Site& site) {
    const Site held = in_memory(arguments, site);
    return held.wanted ? weighted(arguments, site, Memory::load(arguments, held), 0.5F) : Value{};
  }

  static WINGBEAT_DEVICE void store(const OperatorArguments& arguments, const Site& site,
                                    const Value& value) {
    Memory::store(arguments, in_memory(arguments, site), weighted(arguments, site, value, 2));
  }

 private:
  using At = Position<Shape.wide>;
  using Index = typename At::Index;

  static WINGBEAT_DEVICE Value weighted(const OperatorArguments& arguments, const Site& site,
                                        const Value& value, float factor) {
    const BandShape& shape = shape_of<Shape>(arguments.general, &GeneralOperator::band);
    if (shape.paired == 0) return value;
    const Index index = At(site, shape.size, shape.inner).index();
    return value * (index > 0 && index <= static_cast<Index>(shape.paired) ? factor : 1);
  }

  /// It is not wanted if the array does not hold it.
  static WINGBEAT_DEVICE Site in_memory(const OperatorArguments& arguments, const Site& site) {
    const BandShape& shape = shape_of<Shape>(arguments.general, &GeneralOperator::band);
    const At at(site, shape.size, shape.inner);
    const auto gap_end = static_cast<Index>(shape.size - shape.high);
    const bool is_low = at.split().is_below(static_cast<Index>(shape.low));
    const bool is_high = shape.high > 0 && !at.split().is_below(gap_end);
    const Index shift = is_high ? static_cast<Index>(shape.high_start) - gap_end
                                : static_cast<Index>(shape.low_start);
    const auto line = at.outer * static_cast<typename At::Unsigned>(shape.inner) + at.inner;
    return {offset_of_line<Loops...>(arguments, line),
            (at.base + shift) * shape.stride,
            at.step * shape.stride,
            site.aligned,
            site.streams,
            is_low || is_high};
  }
};

}  // namespace wingbeat::gpu
