#include "gpu/runtime/handover.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <wingbeat/error.hpp>

#include "gpu/planner/configure/config_search.hpp"
#include "gpu/runtime/background.hpp"
#include "system/process_wide.hpp"

namespace wingbeat::gpu {
namespace {

/// General kernels lose about as much time as tuned ones would take. A compile takes a second of an
/// idle core, and a millisecond or two of the caller's.
constexpr double repaying_seconds = 0.05;
/// They lose that many times more where an operator makes or takes each element.
constexpr double operator_loss = 10;

using Living = system::ProcessWide<std::vector<std::weak_ptr<Handover>>>;

}  // namespace

std::shared_ptr<Handover> Handover::create(std::shared_ptr<Gpu> gpu, Effort effort) {
  auto made = std::make_shared<Handover>(std::move(gpu), effort);
  const Living living;
  if (std::has_single_bit(living->size()))
    std::erase_if(*living, [](const auto& each) { return each.expired(); });
  living->push_back(made);
  return made;
}

void Handover::wait_for_all() {
  const std::vector<std::weak_ptr<Handover>> all = *Living();
  for (const auto& each : all) {
    const auto plan = each.lock();
    if (plan && plan->effort_ != Effort::instant && plan->gpu_->context().is_alive()) plan->wait();
  }
}

std::shared_ptr<const Kernel> Handover::general(const KernelSource& source) const {
  if (gpu_->context().backend->own_kernels() != nullptr) return nullptr;
  if (effort_ == Effort::instant) return gpu_->kernels({source}).front();
  return effort_ == Effort::estimate ? gpu_->kernels_at_hand({source}).front() : nullptr;
}

const TunedKernel& Handover::add(TunedKernel::Source source, const KernelConfig& config,
                                 bool has_general) {
  const std::scoped_lock lock(mutex_);
  return kernels_.emplace_back(std::move(source), config, has_general);
}

void Handover::load_needed() {
  const std::scoped_lock lock(mutex_);
  std::vector<TunedKernel*> needed = lacking();
  std::erase_if(needed, [](const TunedKernel* each) { return each->has_general_; });
  load(std::move(needed), true);
  settled_ = effort_ == Effort::instant || load(lacking(), false).empty();
}

void Handover::count(double seconds, bool has_operator) noexcept {
  if (has_operator) seconds *= operator_loss;
  // A count that is lost to another thread only delays the compile.
  seconds_.store(seconds_.load(std::memory_order_relaxed) + seconds, std::memory_order_relaxed);
}

void Handover::before_run(bool is_captured) {
  if (settled_.load(std::memory_order_relaxed)) return;
  try {
    if (is_captured) return wait();
    if (seconds_.load(std::memory_order_relaxed) < repaying_seconds) return;
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || !std::ranges::all_of(compilations_, &Compilation::has_ended)) return;
    const auto has_failed = [](const auto& each) { return each->image().empty(); };
    const std::vector<KernelSource> missing = load(lacking(), false);
    settled_ = missing.empty() || std::ranges::any_of(compilations_, has_failed);
    compilations_.clear();
    if (settled_) return;
    for (const KernelSource& source : missing) compilations_.push_back(gpu_->compile_later(source));
  } catch (const Error&) {
    settled_ = true;
  }
}

void Handover::wait() {
  const std::scoped_lock lock(mutex_);
  load(lacking(), true);
  compilations_.clear();
  settled_ = true;
}

std::string Handover::state() const {
  const auto tuned = std::ranges::count_if(kernels_, &TunedKernel::get);
  return tuned == std::ssize(kernels_) ? "tuned" : tuned == 0 ? "general" : "general and tuned";
}

std::vector<TunedKernel*> Handover::lacking() {
  std::vector<TunedKernel*> found;
  for (TunedKernel& each : kernels_) {
    if (each.get() == nullptr) found.push_back(&each);
  }
  return found;
}

std::vector<KernelSource> Handover::load(std::vector<TunedKernel*> kernels, bool compiles) {
  std::vector<KernelSource> missing;
  while (!kernels.empty()) {
    std::vector<KernelSource> sources;
    sources.reserve(kernels.size());
    for (const TunedKernel* each : kernels) sources.push_back(each->source_(each->config_));
    const auto loaded = compiles ? gpu_->kernels(sources) : gpu_->kernels_at_hand(sources);
    // A configuration's registers are only an estimate. One that spills is given more room.
    std::vector<TunedKernel*> spilling;
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      TunedKernel& each = *kernels[i];
      if (!loaded[i]) {
        missing.push_back(std::move(sources[i]));
      } else if (make_room(each.config_, loaded[i]->local_bytes, gpu_->limits())) {
        spilling.push_back(&each);
      } else {
        each.kernel_ = loaded[i];
        each.ready_.store(each.kernel_.get(), std::memory_order_release);
      }
    }
    kernels = std::move(spilling);
  }
  return missing;
}

}  // namespace wingbeat::gpu
