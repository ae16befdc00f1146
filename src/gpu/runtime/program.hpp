#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "core/engine.hpp"
#include "gpu/planner/recipe.hpp"
#include "gpu/runtime/handover.hpp"

namespace wingbeat::gpu {

/// The three arrays of one execution, with what the load and store operators are given.
struct Buffers {
  OperatorArguments input;
  OperatorArguments output;
  std::byte* workspace = nullptr;

  /// Sets `at` to where one side of a trip starts for an item of its batch: the real parts, and the
  /// imaginary parts if those are apart.
  void locate(const TripProblem& trip, bool on_output, Extent item, void* (&at)[2]) const;
};

/// What the parts of one program are made with.
struct Build {
  Chooser& chooser;
  std::shared_ptr<Handover> handover;

  Gpu& gpu() const { return *handover->gpu(); }
};

/// What a back end has in place of the templates in gpu/kernels. It has no general kernels.
struct OwnKernels {
  /// Of a trip with no operators.
  KernelSource (*trip_source)(const KernelLayout& layout, long double scale, const Limits& limits);
  /// For any geometry.
  std::shared_ptr<const core::Program> (*build_program)(const Build& build,
                                                        const core::Geometry& geometry,
                                                        const PlanOptions& options);
};

/// A recipe, loaded on a GPU.
struct Launches {
  /// Queues one kernel on `items` items of the batch, from `first_item` on.
  using Launcher =
      std::function<void(Handover&, const Buffers&, Extent first_item, Extent items, Stream)>;

  /// The kernels of a decomposition. They all run on one chunk of the batch before the next.
  struct Group {
    Extent items = 1;
    Extent chunk = 1;
    std::vector<Launcher> kernels = {};
  };

  std::vector<Group> groups;
  /// For `explain`.
  std::vector<core::Trip> trips;
  std::vector<DeviceMemory> tables;
  std::size_t workspace_bytes = 0;
};

/// A transform on a GPU, ready to run. Its first load and last store may be those of operators,
/// which then cost no trip. A plain transform is one with none.
class Program final : public core::Program {
 public:
  Program(const Build& build, const core::Geometry& geometry, const Operators& operators,
          const PlanOptions& options);
  Program(const Build& build, const KernelRecipe& recipe);

  core::Recipe recipe() const override { return {{}, launches_.trips, workspace_bytes(), {}}; }
  std::size_t workspace_bytes() const noexcept override { return launches_.workspace_bytes; }
  std::size_t table_bytes() const noexcept override;
  bool overwrites_input() const noexcept override;

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream stream) const override;
  /// For a caller whose operators take more than their arrays.
  void run(const Buffers& buffers, Stream stream) const;

  /// Appends the trips, for a larger program that runs this `times` from `source` to `target`.
  void describe(core::Recipe& recipe, core::Buffer source, core::Buffer target,
                Extent times = 1) const;

 private:
  std::shared_ptr<Handover> handover_;
  Launches launches_;
  /// The recipe's, and the `data` of the user's expressions.
  DeviceMemory operator_table_;
  const void* load_data_ = nullptr;
  const void* store_data_ = nullptr;
};

}  // namespace wingbeat::gpu
