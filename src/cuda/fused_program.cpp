#include "cuda/fused_program.hpp"

#include <algorithm>
#include <utility>

#include "cuda/planner/r2r.hpp"
#include "cuda/user_ports.hpp"

namespace wingbeat::cuda {
namespace {

/// One transform, or for an r2r one for each axis or group of axes.
class FusedProgram final : public core::Program {
 public:
  FusedProgram(const std::shared_ptr<Gpu>& gpu, const core::Geometry& geometry,
               const PlanOptions& options)
      : load_data_(user_data(*gpu, options.load)), store_data_(user_data(*gpu, options.store)) {
    if (geometry.kind == Kind::r2r) {
      add_r2r_passes(gpu, geometry, options);
    } else {
      const PortPair ports{user_array(geometry, options, false),
                           user_array(geometry, options, true)};
      passes_.emplace_back(gpu, geometry, ports, options);
    }
    for (const PortedProgram& pass : passes_) {
      workspace_bytes_ = std::max(workspace_bytes_, between_bytes_ + pass.workspace_bytes());
    }
  }

  core::Recipe recipe() const override {
    using core::Buffer;
    core::Recipe recipe;
    const Buffer between = between_bytes_ > 0 ? Buffer::workspace : Buffer::output;
    for (const PortedProgram& pass : passes_) {
      pass.describe(recipe, &pass == &passes_.front() ? Buffer::input : between,
                    &pass == &passes_.back() ? Buffer::output : between);
    }
    recipe.workspace_bytes = workspace_bytes_;
    return recipe;
  }
  std::size_t workspace_bytes() const noexcept override { return workspace_bytes_; }
  std::size_t table_bytes() const noexcept override {
    std::size_t bytes = table_.size();
    for (const PortedProgram& pass : passes_) bytes += pass.table_bytes();
    return bytes;
  }
  bool overwrites_input() const noexcept override { return passes_.front().overwrites_input(); }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream stream) const override {
    const core::Operand between =
        between_bytes_ > 0 ? core::Operand{workspace + between_origin_} : output;
    for (const PortedProgram& pass : passes_) {
      const core::Operand& from = &pass == &passes_.front() ? input : between;
      const core::Operand& to = &pass == &passes_.back() ? output : between;
      pass.run({{from.data, from.imaginary}, table_.data(), load_data_},
               {{to.data, to.imaginary}, table_.data(), store_data_}, workspace + between_bytes_,
               stream);
    }
  }

 private:
  void add_r2r_passes(const std::shared_ptr<Gpu>& gpu, const core::Geometry& geometry,
                      const PlanOptions& options) {
    // Results that are only half done would lose digits in 16 bits.
    if (geometry.stored != StoredType::native && geometry.axes.size() > 1) {
      const core::Footprint footprint = core::footprint_of(geometry, true);
      between_origin_ = static_cast<std::size_t>(footprint.origin) * sizeof(float);
      between_bytes_ = aligned_bytes(footprint.span, sizeof(float));
    }
    const PortText plain{array_type(geometry.precision, core::Storage::real), {}, {}};
    const PlanOptions rest = with_less_workspace(options, between_bytes_);
    const R2rPlan plan =
        plan_r2r(geometry,
                 {user_array(geometry, options, false), plain, user_array(geometry, options, true)},
                 gpu->limits(), rest.max_workspace_bytes);
    for (const auto& [pass, choice] : plan.steps) {
      passes_.push_back(choice ? PortedProgram(gpu, *choice)
                               : PortedProgram(gpu, pass.fft, {pass.load, pass.store}, rest));
    }
    if (!plan.table.empty()) table_ = gpu->upload(plan.table);
  }

  const void* load_data_;
  const void* store_data_;
  std::vector<PortedProgram> passes_;
  DeviceMemory table_;
  /// The array between the passes, where that is not the output.
  std::size_t between_bytes_ = 0;
  std::size_t between_origin_ = 0;
  std::size_t workspace_bytes_ = 0;
};

}  // namespace

bool needs_ports(const core::Geometry& geometry, const PlanOptions& options) {
  return geometry.kind == Kind::r2r || geometry.stored != StoredType::native || options.load ||
         options.store;
}

std::shared_ptr<const core::Program> make_fused_program(const std::shared_ptr<Gpu>& gpu,
                                                        const core::Geometry& geometry,
                                                        const PlanOptions& options) {
  try {
    return std::make_shared<FusedProgram>(gpu, geometry, options);
  } catch (const DeviceError& error) {
    blame_expression(error);
    throw;
  }
}

}  // namespace wingbeat::cuda
