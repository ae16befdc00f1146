#pragma once

#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "cpu/instruction_set.hpp"
#include "cpu/planner/column_model.hpp"
#include "cpu/planner/pass_model.hpp"
#include "cpu/steps/sweeps.hpp"

namespace wingbeat::cpu {

/// Lists the ways to do a transform and estimates their times, from the operations in each
/// butterfly and the sizes of the caches. It builds nothing.
class Model {
 public:
  explicit Model(KernelSet kernels)
      : kernels_(std::move(kernels)),
        costs_(costs_of(widest())),
        columns_(costs_),
        passes_(costs_) {}

  const Kernels& widest() const { return *kernels_.front(); }

  const Costs& costs() const { return costs_; }
  ColumnModel& columns() { return columns_; }
  PassModel& passes() { return passes_; }

  /// For one contiguous line. `near_square` leaves out the lopsided splits.
  Options line_options(const Transform& transform, bool near_square);
  /// Whether the best way to do a line in place takes a small part of it as workspace.
  bool needs_no_copy(Transform transform, bool near_square);
  /// For the lines of one axis.
  Options axis_options(const Transform& transform, const AxisLayout& layout,
                       const std::vector<Loop>& loops);

 private:
  double line_cost(Kind kind, Extent length);

  void add_four_steps(Options& options, Extent length, bool near_square);
  void add_real_four_steps(Options& options, Extent length, bool near_square);
  void add_folded_convolutions(Options& options, Extent length, double ends_cost);
  void add_convolutions(Options& options, const Transform& transform);

  KernelSet kernels_;
  Costs costs_;
  ColumnModel columns_;
  PassModel passes_;
  std::map<std::tuple<Kind, Extent>, double> lines_;
};

/// The kernel for whole lines from one of the tables in `Kernels`, or null.
template <std::size_t Size>
ShortKernel short_kernel(const Kernels::Shorts (&table)[Size], const Transform& transform) {
  if (transform.length >= Extent{Size}) return nullptr;
  const Kernels::Shorts& shorts = table[transform.length];
  if (transform.kind == Kind::c2c) return transform.sign < 0 ? shorts.forward : shorts.inverse;
  if (transform.kind == Kind::r2c) return transform.sign < 0 ? shorts.r2c : nullptr;
  return transform.sign > 0 ? shorts.c2r : nullptr;
}

/// The columns of a convolution that is folded into rows.
ColumnTask folded_columns(const Kernels& kernels, Extent length, Extent row);

}  // namespace wingbeat::cpu
