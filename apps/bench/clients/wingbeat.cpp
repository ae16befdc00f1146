// Wingbeat, through its public interface: on the CPU, or on a GPU with WINGBEAT_BENCH_CUDA, _HIP or
// _OPENCL.

#include <cstdlib>

#include <wingbeat/wingbeat.hpp>

#include "bench/worker/client.hpp"

#ifdef WINGBEAT_BENCH_CUDA
#include "bench/worker/cuda_backend.hpp"
#elif defined(WINGBEAT_BENCH_HIP)
#include "bench/worker/hip_backend.hpp"
#elif defined(WINGBEAT_BENCH_OPENCL)
#include <wingbeat/opencl.hpp>

#include "bench/worker/opencl_backend.hpp"
#endif

namespace wingbeat::bench {
namespace {

Effort parse_effort(const std::string& name) {
  if (name == "instant") return Effort::instant;
  // What is timed is the steady state.
  if (name == "estimate") return Effort::tuned;
  if (name == "measure") return Effort::measure;
  throw std::invalid_argument("effort=" + name + " is not instant, estimate or measure");
}

Problem problem_of(const Transform& transform) {
  // The peers scale neither direction. To Wingbeat, hc2r is a forward transform of its own kind.
  return Problem::parse(transform.to_string())
      .norm(transform.inverse && !transform.halfcomplex ? Norm::forward : Norm::backward);
}

class WingbeatPlan final : public ClientPlan {
 public:
  WingbeatPlan(const Plan& plan, Stream stream, void* input, void* output)
      : plan_(plan),
        input_(address_of(input), plan.problem().input_type(), plan.problem().input_size(),
               space()),
        output_(address_of(output), plan.problem().output_type(), plan.problem().output_size(),
                space()),
        in_place_(plan.problem().is_in_place()),
        options_{.stream = stream} {
    // In place, the one view must span both sides.
    const Problem& planned = plan_.problem();
    const Extent input_reach =
        planned.input_size() * (planned.kind() == wingbeat::Kind::c2r ? 2 : 1);
    const Extent output_reach =
        planned.output_size() * (planned.kind() == wingbeat::Kind::r2c ? 2 : 1);
    if (in_place_ && output_reach > input_reach) input_ = output_;
  }

  void execute() override {
    if (in_place_) {
      plan_.execute(input_, options_);
    } else {
      plan_.execute(input_, output_, options_);
    }
  }
  std::size_t workspace_bytes() const override { return plan_.workspace_bytes(); }
  void set_workspace(void* workspace) override {
    options_.workspace = {static_cast<std::byte*>(address_of(workspace)), plan_.workspace_bytes()};
  }
  Footprint footprint() const override { return {plan_.workspace_bytes(), plan_.table_bytes()}; }
  std::string explain() const override { return plan_.explain(); }

 private:
  MemorySpace space() const {
    return plan_.device() == Device::cpu() ? MemorySpace::host : MemorySpace::device;
  }

#ifdef WINGBEAT_BENCH_OPENCL
  void* address_of(void* buffer) {
    if (buffer == nullptr) return nullptr;
    return buffers_.emplace_back(static_cast<cl_mem>(buffer)).workspace().data();
  }

  std::vector<opencl::Buffer> buffers_;
#else
  static void* address_of(void* buffer) { return buffer; }
#endif
  Plan plan_;
  View input_;
  View output_;
  bool in_place_;
  ExecuteOptions options_;
};

class WingbeatClient final : public Client {
 public:
  explicit WingbeatClient(const Fields& options) {
    const std::string effort = options.text("effort", "estimate");
    options_.effort = parse_effort(effort);
    description_.set("library", "Wingbeat")
        .set("version", version())
        .set("file", library_file("_ZN8wingbeat7versionEv"))
        .set("rigor", effort);
    if (options.number("time_limit", -1) >= 0) {
      options_.time_limit = std::chrono::duration<double>(options.number("time_limit"));
      description_.set("time_limit", options.text("time_limit"));
    }
#ifdef WINGBEAT_BENCH_CUDA
    auto cuda = std::make_unique<CudaBackend>(options);
    options_.device = Device::cuda(cuda->device());
    stream_ = cuda->stream();
    gpu_ = std::move(cuda);
#elif defined(WINGBEAT_BENCH_HIP)
    auto hip = std::make_unique<HipBackend>(options);
    options_.device = hip->device();
    stream_ = hip->stream();
    gpu_ = std::move(hip);
#elif defined(WINGBEAT_BENCH_OPENCL)
    auto own = std::make_unique<OpenClBackend>(options);
    queue_.emplace(own->handles().queue);
    gpu_ = std::move(own);
#else
    if (options.has("isa")) setenv("WINGBEAT_ISA", options.text("isa").c_str(), 1);
    options_.threads = static_cast<int>(options.integer("threads", 1));
    description_.set("threads", std::to_string(options_.threads))
        .set("instruction_set", devices().front().architecture);
#endif
    if (gpu_) description_.set("disk_cache", "1");
  }

  Backend& backend() override { return gpu_ ? *gpu_ : host_backend(); }
  bool knows_layouts() const override { return true; }
  Fields describe() const override { return description_; }

  std::unique_ptr<ClientPlan> plan(const Transform& transform, void* input, void* output) override {
    options_.may_overwrite_input = transform.may_overwrite_input;
#ifdef WINGBEAT_BENCH_OPENCL
    const Plan made = queue_->plan(problem_of(transform), options_);
#else
    const Plan made(problem_of(transform), options_);
#endif
    return std::make_unique<WingbeatPlan>(made, stream_, input, output);
  }

 private:
  std::unique_ptr<Backend> gpu_;
#ifdef WINGBEAT_BENCH_OPENCL
  std::optional<opencl::Queue> queue_;
#endif
  PlanOptions options_;
  Stream stream_;
  Fields description_;
};

}  // namespace

std::unique_ptr<Client> make_client(const Fields& options) {
  return std::make_unique<WingbeatClient>(options);
}

}  // namespace wingbeat::bench
