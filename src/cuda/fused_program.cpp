#include "cuda/fused_program.hpp"

#include <algorithm>
#include <utility>

#include "cuda/planner/r2r.hpp"
#include "cuda/user_ports.hpp"

namespace wingbeat::cuda {
namespace {

using core::Dimension;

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
      passes_.push_back({{gpu, geometry, ports, options}, {}});
    }
    for (const Pass& pass : passes_) {
      workspace_bytes_ =
          std::max(workspace_bytes_, between_bytes_ + pass.program.workspace_bytes());
    }
  }

  core::Recipe recipe() const override {
    using core::Buffer;
    core::Recipe recipe;
    const Buffer between = between_bytes_ > 0 ? Buffer::workspace : Buffer::output;
    for (const Pass& pass : passes_) {
      pass.program.describe(recipe, &pass == &passes_.front() ? Buffer::input : between,
                            &pass == &passes_.back() ? Buffer::output : between);
    }
    recipe.workspace_bytes = workspace_bytes_;
    return recipe;
  }
  std::size_t workspace_bytes() const noexcept override { return workspace_bytes_; }
  std::size_t table_bytes() const noexcept override {
    std::size_t bytes = 0;
    for (const Pass& pass : passes_) bytes += pass.program.table_bytes() + pass.table.size();
    return bytes;
  }
  bool overwrites_input() const noexcept override {
    return passes_.front().program.overwrites_input();
  }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream stream) const override {
    const core::Operand between =
        between_bytes_ > 0 ? core::Operand{workspace + between_origin_} : output;
    for (const Pass& pass : passes_) {
      const core::Operand& from = &pass == &passes_.front() ? input : between;
      const core::Operand& to = &pass == &passes_.back() ? output : between;
      pass.program.run({{from.data, from.imaginary}, pass.table.data(), load_data_},
                       {{to.data, to.imaginary}, pass.table.data(), store_data_},
                       workspace + between_bytes_, stream);
    }
  }

 private:
  struct Pass {
    PortedProgram program;
    DeviceMemory table;
  };

  void add_r2r_passes(const std::shared_ptr<Gpu>& gpu, core::Geometry geometry,
                      const PlanOptions& options) {
    // Results that are only half done would lose digits in 16 bits.
    if (geometry.stored != StoredType::native && geometry.axes.size() > 1) {
      const core::Footprint footprint = core::footprint_of(geometry, true);
      between_origin_ = static_cast<std::size_t>(footprint.origin) * sizeof(float);
      between_bytes_ = aligned_bytes(footprint.span, sizeof(float));
    }
    const PortText plain{array_type(geometry.precision, core::Storage::real), {}, {}};
    const PortText last = user_array(geometry, options, true);
    for (std::size_t end = geometry.axes.size(); end > 0;) {
      const R2rPass pass = plan_r2r_pass(
          geometry, end, passes_.empty() ? user_array(geometry, options, false) : plain, plain,
          last, gpu->limits());
      const PortPair ports{pass.load, pass.store};
      passes_.push_back({pass.design ? PortedProgram(gpu, pass.job, *pass.design, ports)
                                     : PortedProgram(gpu, pass.fft, ports,
                                                     with_less_workspace(options, between_bytes_)),
                         pass.table.empty() ? DeviceMemory() : gpu->upload(pass.table)});
      end = pass.first_axis;
      for (auto* dimensions : {&geometry.axes, &geometry.loops}) {
        for (Dimension& d : *dimensions) d.input_stride = d.output_stride;
      }
    }
  }

  const void* load_data_;
  const void* store_data_;
  std::vector<Pass> passes_;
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
