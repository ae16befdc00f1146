#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <wingbeat/mpi/local_engine.hpp>

#include "distributed/worker.hpp"

namespace wingbeat::distributed {

/// What does a rank's own work.
struct Local {
  Worker* worker = nullptr;
  /// Null for Wingbeat's own plans, which take any strides, and scale.
  const mpi::LocalEngine* engine = nullptr;
  PlanOptions options = {};
};

/// One rank's work in a stage, as one trip through its memory: load a tile from the pieces that
/// arrived, transform it, and store it in the pieces that will leave.
///
/// A tile that lies in one piece is reached by the strides of its transform. Any other is gathered
/// or scattered through a buffer, which on a CPU stays in cache. On a GPU a chunk is one tile.
class Trip {
 public:
  /// `stores` has the pieces of each chunk.
  Trip(const Job& job, const Stage& stage, int rank, const std::vector<Piece>& loads,
       const std::vector<std::vector<Piece>>& stores, const Local& local);

  int chunks() const { return static_cast<int>(chunks_.size()); }
  /// The size of `Buffers::gathered` and of `Buffers::transformed`.
  Extent gathered_bytes() const { return gathered_bytes_; }
  Extent transformed_bytes() const { return transformed_bytes_; }

  void run(int chunk, const Buffers& buffers, const std::function<void()>& between_tiles) const;

 private:
  class Builder;

  struct Tile {
    std::vector<Copy> gathers;
    /// Null where the stage only copies.
    const mpi::LocalTransform* transform = nullptr;
    Piece source;
    Piece target;
    /// Applied to the target; and where its part of the filter starts, if it has one.
    std::optional<Product> product;
    std::optional<Address> filter;
    std::vector<Copy> scatters;
  };

  const Worker* worker_;
  std::vector<std::vector<Tile>> chunks_;
  std::vector<std::pair<std::string, std::unique_ptr<mpi::LocalTransform>>> transforms_;
  Memory roots_;
  Extent gathered_bytes_ = 0;
  Extent transformed_bytes_ = 0;
};

}  // namespace wingbeat::distributed
