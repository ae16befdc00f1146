#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "cuda/planner/port_text.hpp"
#include "cuda/program.hpp"

namespace wingbeat::cuda {

/// A side with no port is a plain array.
struct PortPair {
  std::optional<PortText> load = {};
  std::optional<PortText> store = {};
};

/// A transform whose first load and last store are those of ports, so that they cost no trip.
class PortedProgram {
 public:
  /// The GPU's context must be current, as it must to run.
  PortedProgram(const std::shared_ptr<Gpu>& gpu, core::Geometry geometry, const PortPair& ports,
                PlanOptions options);
  /// One trip, that was designed by the caller.
  PortedProgram(const std::shared_ptr<Gpu>& gpu, Job job, const Design& design,
                const PortPair& ports);
  /// Trips that the caller has designed, and given their ports.
  PortedProgram(const std::shared_ptr<Gpu>& gpu, const Choice& choice);

  std::size_t workspace_bytes() const { return shadow_bytes_ + program_->workspace_bytes(); }
  std::size_t table_bytes() const { return program_->table_bytes(); }
  bool overwrites_input() const { return program_->overwrites_input(); }
  /// The trips, for a program that runs this `times` from `source` to `target`.
  void describe(core::Recipe& recipe, core::Buffer source, core::Buffer target,
                Extent times = 1) const;

  void run(const PortArguments& input, const PortArguments& output, std::byte* workspace,
           Stream stream) const;

 private:
  std::shared_ptr<const TripProgram> program_;
  /// Where the output is virtual, the trips before the last share an array in the workspace.
  std::size_t shadow_bytes_ = 0;
  std::size_t shadow_origin_ = 0;
  /// 0 unless that array is split.
  std::size_t shadow_half_ = 0;
};

/// The type of cuda/kernels/ports/array.hpp for plain data.
std::string array_type(Precision precision, core::Storage storage);

/// Rounds up to the alignment of workspace.
std::size_t aligned_bytes(Extent count, std::size_t bytes_each);

/// The options for work that has what is left of the workspace after `taken` bytes.
PlanOptions with_less_workspace(PlanOptions options, std::size_t taken);

}  // namespace wingbeat::cuda
