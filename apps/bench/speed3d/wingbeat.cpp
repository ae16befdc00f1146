// Wingbeat's distributed plans, over any of the local engines.

#include <algorithm>

#include "bench/speed3d/contender.hpp"
#include "gpu/gpu.hpp"
#include "plan/bridge.hpp"

#ifdef WINGBEAT_SPEED3D_FFTW
#include <wingbeat/mpi/fftw.hpp>
#endif
#ifdef WINGBEAT_SPEED3D_CUFFT
#include <cuda_runtime_api.h>

#include <wingbeat/mpi/cufft.hpp>
#endif

namespace wingbeat::speed3d {
namespace {

mpi::PlanOptions options_for(const Arguments& arguments) {
  mpi::PlanOptions options = arguments.options;
  const std::string& engine = arguments.engine;
  const bool is_own_gpu = engine == "cuda" || engine == "hip" || engine == "opencl";
  if (is_own_gpu || engine == "cufft") {
    const std::string type = is_own_gpu ? engine + ":" : "cuda:";
    const auto gpus = std::ranges::count_if(devices(), [&](const DeviceInfo& info) {
      return info.device.to_string().starts_with(type);
    });
    const auto index = arguments.spreads_over_gpus && gpus > 0 ? world_rank % gpus : 0;
    options.device = Device::parse(type + std::to_string(index));
  }
#ifdef WINGBEAT_SPEED3D_FFTW
  if (engine == "fftw") options.engine = std::make_shared<mpi::FftwEngine>();
#endif
#ifdef WINGBEAT_SPEED3D_CUFFT
  if (engine == "cufft") {
    cudaSetDevice(options.device.index());  // If it fails, so does the plan, on every rank.
    options.engine = std::make_shared<mpi::CufftEngine>();
  }
#endif
  if (!options.engine && engine != "cpu" && !is_own_gpu) {
    throw InvalidArgument("'" + engine + "' is no engine of this build; see --help");
  }
  return options;
}

/// An array where a plan keeps its data.
class PlanArray {
 public:
  PlanArray(const mpi::PlanOptions& options, ElementType type, Extent count)
      : type_(type), count_(count), host_(count * bytes_of(type)) {
    if (bridge::works_on_host(options.device) || options.device_memory > 0) return;
    gpu_ = gpu::open(options.device);
    device_ = gpu_->allocate(host_.bytes()).owner;
  }

  View view() {
    return gpu_ ? View(static_cast<void*>(device_.get()), type_, count_, MemorySpace::device)
                : View(host_.data(), type_, count_, MemorySpace::host);
  }
  std::size_t bytes() const { return host_.bytes(); }

  void write(const Values& values) {
    host_.write(values, type_);
    if (!gpu_) return;
    gpu_->copy_to_device(device_.get(), host_.data(), host_.bytes(), {});
    gpu_->synchronize({});
  }

  Values read(Extent count) {
    if (gpu_) {
      gpu_->copy_to_host(host_.data(), device_.get(), host_.bytes(), {});
      gpu_->synchronize({});
    }
    return host_.read(count, type_);
  }

 private:
  ElementType type_;
  Extent count_;
  HostArray host_;
  std::shared_ptr<gpu::Gpu> gpu_;
  std::shared_ptr<std::byte> device_;
};

Problem inverse_of(const Problem& problem) {
  if (problem.kind() != Kind::r2c) return problem.inverse();
  return Problem(Kind::c2r, problem.precision(), problem.shape())
      .axes(problem.axes())
      .batch(problem.batch());
}

class Plans final : public Contender {
 public:
  Plans(const Problem& problem, const mpi::Box& input, const mpi::Box& output,
        const mpi::PlanOptions& options)
      : in_place_(problem.is_in_place()),
        forward_(problem.norm(Norm::forward), input, output, MPI_COMM_WORLD, options),
        backward_(inverse_of(problem).norm(Norm::forward), output, input, MPI_COMM_WORLD, options),
        space_(options, problem.input_type(),
               std::max(forward_.input_size(), in_place_ ? forward_.output_size() : 0)),
        spectrum_(options, problem.output_type(), in_place_ ? 0 : forward_.output_size()) {
    input_box = input;
    output_box = output;
    grids = forward_.grids();
    explanation = forward_.explain();
    memory_bytes = space_.bytes() + spectrum_.bytes() + forward_.workspace_bytes() +
                   forward_.window_bytes() + backward_.workspace_bytes() + backward_.window_bytes();
  }

  void write(const Values& input) override { space_.write(input); }
  void forward() override { forward_.execute(space_.view(), result().view()); }
  void backward() override { backward_.execute(result().view(), space_.view()); }
  Values read(bool spectrum) override {
    return spectrum ? result().read(forward_.output_size()) : space_.read(forward_.input_size());
  }

 private:
  PlanArray& result() { return in_place_ ? space_ : spectrum_; }

  bool in_place_;
  mpi::Plan forward_;
  mpi::Plan backward_;
  PlanArray space_;
  PlanArray spectrum_;
};

}  // namespace

std::unique_ptr<Contender> make_wingbeat(const Arguments& arguments) {
  const Problem& problem = arguments.problem;
  return std::make_unique<Plans>(
      problem, mpi::grid_box(problem.input_shape(), arguments.input_grid, world_rank),
      mpi::grid_box(problem.output_shape(), arguments.output_grid, world_rank),
      options_for(arguments));
}

double copy_seconds(const Arguments& arguments) {
  const Problem& problem = arguments.problem;
  const Device device =
      arguments.engine == "fftw-mpi" ? Device::cpu() : options_for(arguments).device;
  const mpi::PlanOptions options{.device = device,
                                 .device_memory = arguments.options.device_memory};
  const mpi::Box box = mpi::grid_box(problem.shape(), arguments.input_grid, world_rank);
  // Between equal boxes, a reshape is one plain copy.
  mpi::Reshape copy(problem.shape(), problem.input_type(), box, box, MPI_COMM_WORLD, options);
  PlanArray from(options, problem.input_type(), box.size());
  PlanArray to(options, problem.input_type(), box.size());
  double least = 0;
  for (int run = 0; run < 5; ++run) {
    const double start = MPI_Wtime();
    copy.execute(from.view(), to.view());
    least = run == 0 ? MPI_Wtime() - start : std::min(least, MPI_Wtime() - start);
  }
  return least;
}

}  // namespace wingbeat::speed3d
