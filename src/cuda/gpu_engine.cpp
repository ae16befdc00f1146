#include "cuda/gpu_engine.hpp"

#include <algorithm>
#include <atomic>
#include <typeinfo>
#include <utility>

#include <wingbeat/error.hpp>

#include "cuda/fused_program.hpp"
#include "cuda/instant/program.hpp"
#include "cuda/program.hpp"
#include "cuda/staging.hpp"

namespace wingbeat::cuda {
namespace {

/// A graph's share of a program, whose kernels and tables it uses.
///
/// CUDA reports the end of a graph on a thread that must not call it. So the share is only put on
/// a list there, and is given up when memory is next wanted.
struct GraphShare {
  std::shared_ptr<const core::Program> program;
  GraphShare* next = nullptr;
};

std::atomic<GraphShare*> ended_shares{nullptr};

void end_share(void* object) {
  auto* share = static_cast<GraphShare*>(object);
  share->next = ended_shares.load();
  while (!ended_shares.compare_exchange_weak(share->next, share)) {
  }
}

void drop_ended_shares() {
  GraphShare* share = ended_shares.exchange(nullptr);
  while (share != nullptr) delete std::exchange(share, share->next);
}

/// The default stream cannot be captured, which saves asking.
bool is_capturing(Driver& driver, Stream stream) {
  return stream.handle() != nullptr && driver.is_capturing(stream);
}

class BoundProgram final : public core::Program {
 public:
  BoundProgram(std::shared_ptr<Gpu> gpu, std::shared_ptr<const core::Program> program)
      : gpu_(std::move(gpu)), program_(std::move(program)) {}

  Gpu& gpu() const { return *gpu_; }

  core::Recipe recipe() const override { return program_->recipe(); }
  std::size_t workspace_bytes() const noexcept override { return program_->workspace_bytes(); }
  std::size_t table_bytes() const noexcept override { return program_->table_bytes(); }
  bool overwrites_input() const noexcept override { return program_->overwrites_input(); }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream stream) const override {
    const ContextScope scope(gpu_->context());
    Driver& driver = *gpu_->context().driver;
    if (is_capturing(driver, stream)) {
      driver.attach_to_graph(stream, new GraphShare{program_}, end_share);
    }
    program_->run(input, output, workspace, stream);
  }

 private:
  std::shared_ptr<Gpu> gpu_;
  std::shared_ptr<const core::Program> program_;
};

}  // namespace

std::shared_ptr<const core::Program> bind_program(std::shared_ptr<Gpu> gpu,
                                                  std::shared_ptr<const core::Program> program) {
  return std::make_shared<BoundProgram>(std::move(gpu), std::move(program));
}

GpuEngine::GpuEngine(Driver& driver, int device)
    : driver_(driver), device_(device), limits_(driver.limits(device)) {}

DeviceInfo GpuEngine::info() const {
  return {.device = Device::cuda(device_),
          .name = limits_.name,
          .architecture = "sm_" + std::to_string(limits_.architecture),
          .processors = limits_.multiprocessors,
          .memory_bytes = limits_.memory_bytes};
}

std::string GpuEngine::fingerprint(const PlanOptions& /*options*/) const {
  std::string text = "cuda/" + limits_.name + "/sm_" + std::to_string(limits_.architecture) + "/" +
                     std::to_string(limits_.multiprocessors);
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c <= ' ' || c > '~'; }, '_');
  return text;
}

std::shared_ptr<Gpu> GpuEngine::gpu() const {
  require_own_process(driver_);
  ContextObject* handle = driver_.current_context(device_);
  const std::scoped_lock lock(mutex_);
  if (handle == nullptr) {
    // The primary context is never released, and a reset of the device calls for it anew.
    if (primary_ == nullptr || !driver_.context_id(primary_)) {
      primary_ = driver_.retain_primary_context(device_);
    }
    handle = primary_;
  }
  const auto id = driver_.context_id(handle);
  if (!id) throw DeviceError("the thread's CUDA context has been destroyed");
  for (const auto& known : gpus_) {
    if (known->context().id == *id) return known;
  }
  std::erase_if(gpus_, [](const auto& known) { return !known->context().is_alive(); });
  return gpus_.emplace_back(
      std::make_shared<Gpu>(Context{&driver_, handle, *id, device_}, limits_));
}

std::shared_ptr<const core::Program> GpuEngine::plan(const core::Geometry& geometry,
                                                     const core::Planning& planning) const {
  const std::shared_ptr<Gpu> device = gpu();
  drop_ended_shares();
  const SetupScope scope(device->context());
  if (needs_ports(geometry, planning.options)) {
    return bind_program(device, make_fused_program(device, geometry, planning.options));
  }
  if (planning.options.effort == Effort::instant) {
    return bind_program(device, instant::make_program(device, geometry, planning.options));
  }
  return bind_program(device, make_program(device, geometry, planning));
}

void GpuEngine::execute(const core::Program& program, const core::Call& call) const {
  if (typeid(program) == typeid(BoundProgram)) {
    execute_on(static_cast<const BoundProgram&>(program).gpu(), program, call);
  } else {
    // It is made of bound programs, each of which enters its own context.
    execute_on(*gpu(), program, call);
  }
}

void GpuEngine::execute_on(Gpu& gpu, const core::Program& program, const core::Call& call) const {
  const ContextScope scope(gpu.context());
  const auto check = [&](const void* address, MemorySpace space, const char* role) {
    if (address != nullptr) check_residence(address, space, role, call.stream);
  };
  check(call.input.data, call.input_space, "input");
  check(call.input.imaginary, call.input_space, "input's imaginary part");
  if (call.output.data != call.input.data || call.output_space != call.input_space) {
    check(call.output.data, call.output_space, "output");
  }
  check(call.output.imaginary, call.output_space, "output's imaginary part");

  const bool staged =
      call.input_space == MemorySpace::host || call.output_space == MemorySpace::host;
  if (staged && is_capturing(driver_, call.stream)) {
    throw InvalidArgument(
        "a transform of host views waits for its result, and so cannot be captured in a graph; "
        "use device views");
  }

  std::byte* workspace = call.workspace;
  Gpu::Loan loan;
  if (const std::size_t bytes = program.workspace_bytes(); bytes != 0) {
    check(workspace, MemorySpace::device, "workspace");
    if (workspace == nullptr) {
      loan = gpu.borrow(bytes, call.stream);
      workspace = loan.data();
    }
  }
  if (staged) {
    run_staged(gpu, program, call, workspace);
  } else {
    program.run(call.input, call.output, workspace, call.stream);
  }
}

// Pinned and managed memory pass as either space, since both processors can reach them.
void GpuEngine::check_residence(const void* address, MemorySpace space, const char* role,
                                Stream stream) const {
  const Residence residence = driver_.residence(address);
  const bool on_device = residence.kind == Residence::Kind::device;
  const auto refuse = [&](const std::string& reason) {
    throw InvalidArgument(std::string("the ") + role + " " + reason);
  };
  if (space == MemorySpace::host) {
    if (on_device) {
      refuse("is given as host memory, but is in the memory of cuda:" +
             std::to_string(residence.device) + "; use device_view");
    }
  } else if (residence.kind == Residence::Kind::pageable) {
    // What a graph allocates is not mapped until the graph runs.
    if (is_capturing(driver_, stream)) return;
    refuse("is given as device memory, but is host memory or has been freed; allocate it on cuda:" +
           std::to_string(device_) + ", or pass host data as a host view");
  } else if (on_device && residence.device != device_) {
    refuse("is on cuda:" + std::to_string(residence.device) + ", but the plan is for cuda:" +
           std::to_string(device_) + "; make a plan for that device");
  }
}

void GpuEngine::release_memory() const {
  if (driver_.is_inherited()) return;
  drop_ended_shares();
  std::unique_lock lock(mutex_);
  std::erase_if(gpus_, [](const auto& known) { return !known->context().is_alive(); });
  const std::vector<std::shared_ptr<Gpu>> living = gpus_;
  lock.unlock();
  for (const auto& known : living) known->release_memory();
}

}  // namespace wingbeat::cuda
