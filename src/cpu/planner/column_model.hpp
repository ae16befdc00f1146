#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "cpu/planner/costs.hpp"
#include "cpu/steps/columns.hpp"

namespace wingbeat::cpu {

/// Beyond this, a tile's slots and tables grow unreasonable.
inline constexpr Extent longest_column = Extent{1} << 24;

/// Columns for which to choose stages and a tile.
struct ColumnTask {
  Extent length = 1;
  Extent count = 1;
  /// Between rows in memory.
  Index pitch = 0;
  /// The last stage writes those rows itself.
  bool stores = false;
  Index array_bytes = 0;
  /// Operators fill and empty the tile, a row at a time.
  bool through_operators = false;
  /// The first stage reads rows of another pitch, which crowds no sets.
  bool reads_padded = false;
};

/// Chooses the stages and the tile for transforms of columns. Costs are for one vector of them.
class ColumnModel {
 public:
  explicit ColumnModel(const Costs& costs) : costs_(costs) {}

  /// The cheapest first radix, with results that go to rows `pitch` bytes apart, or to a tile.
  const Option& best(const Kernels& kernels, Extent length, Index pitch = 0);
  /// By first radix.
  Options options(const Kernels& kernels, const ColumnTask& task);
  /// The best stages that follow from a first radix.
  std::vector<Stage> stages(const Kernels& kernels, const ColumnTask& task, Extent first_radix);
  /// The vectors in a tile.
  Extent tile_width(const Kernels& kernels, const ColumnTask& task, Extent first_radix);
  /// The best stages, and what the caches add to rows that come from memory and may go back to it.
  double cost(const Kernels& kernels, const ColumnTask& task);

 private:
  Options by_first_radix(const Kernels& kernels, Extent length, Index pitch);
  double memory_cost(const Kernels& kernels, const ColumnTask& task, Extent first_radix);
  double stage_cost(const Kernels& kernels, Extent radix, bool twiddled);
  Extent convolution_length(const Kernels& kernels, Extent prime);
  Extent sets_of_a_leaf(const Kernels& kernels, const ColumnTask& task, Extent first_radix);

  const Costs& costs_;
  std::map<const Kernels*, std::unordered_map<Extent, Option>> known_;
};

}  // namespace wingbeat::cpu
