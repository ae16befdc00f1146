#include "compat/fftw/handle.hpp"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include <wingbeat/error.hpp>

#include "compat/fftw/log.hpp"

namespace wingbeat::fftw {
namespace {

ArrangedPlan plan_arranged(const Request& request, const Arrangement& arrangement,
                           const PlanOptions& options) {
  return ArrangedPlan::make(request, arrangement, problem_of(request, arrangement), options);
}

/// For sides that overlap in a way that no plan takes: copies the input, and transforms the copy.
void run_through_copy(const Request& request, const Arrays& arrays, const PlanOptions& options) {
  Tensor packed{.complex = request.input.complex};
  Extent reals = packed.complex ? 2 : 1;
  for (const Iodim& dim : request.input.dims) reals *= dim.length;
  Extent stride = reals;
  for (const Iodim& dim : request.input.dims) packed.add(dim.length, stride /= dim.length);

  Request copy(packed.complex ? Kind::c2c : Kind::r2r, request.precision);
  copy.input = request.input;
  copy.output = packed;
  copy.loops = packed.dims.size();
  copy.input.add(1, 0);
  copy.output.add(1, 0);
  if (!packed.complex) copy.real_kinds = {RealKind::r2hc};
  Request transform = request;
  transform.input = packed;

  const auto memory = std::make_unique_for_overwrite<std::byte[]>(static_cast<std::size_t>(reals) *
                                                                  real_bytes(request.precision));
  const Parts stage = unsplit(memory.get(), request.precision);
  const auto run = [&](const Request& step, const Arrays& its) {
    const ArrangedPlan plan = plan_arranged(step, Arrangement(step, its), options);
    plan.run(plan.views_of(its));
  };
  run(copy, {arrays.input, stage});
  run(transform, {stage, arrays.output});
}

bool is_null(const Tensor& side, const Parts& parts) {
  return parts.real == 0 || (side.complex && parts.imaginary == 0);
}

bool has_null(const Request& request, const Arrays& arrays) {
  return is_null(request.input, arrays.input) || is_null(request.output, arrays.output);
}

}  // namespace

Handle::Handle(Request request, const Arrays& arrays, ArrangedPlan plan, PlanOptions options)
    : plan_(std::move(plan)),
      arrays_(arrays),
      request_(std::move(request)),
      options_(std::move(options)) {
  if (!has_null(request_, arrays)) views_ = plan_.views_of(arrays);
}

Handle::~Handle() {
  for (OtherPlan* other = others_; other != nullptr;) {
    delete std::exchange(other, other->next.load());
  }
}

void Handle::release() {
  if (--owners_ == 0) delete this;
}

Arrays Handle::signed_arrays(Address input, Address output) const {
  const std::size_t bytes = real_bytes(request_.precision);
  const Arrays arrays{{input, input + bytes}, {output, output + bytes}};
  return plan_.arrangement().swapped ? arrays.swapped() : arrays;
}

const ArrangedPlan& Handle::plan_for(const Arrangement& arrangement) const {
  if (arrangement == plan_.arrangement()) return plan_;
  std::unique_ptr<OtherPlan> fresh;
  for (std::atomic<OtherPlan*>* link = &others_;;) {
    OtherPlan* other = link->load();
    if (other == nullptr) {
      if (!fresh)
        fresh = std::make_unique<OtherPlan>(plan_arranged(request_, arrangement, options_));
      if (link->compare_exchange_strong(other, fresh.get())) return fresh.release()->plan;
    }
    if (other->plan.arrangement() == arrangement) return other->plan;
    link = &other->next;
  }
}

void Handle::execute(const Arrays& arrays) const {
  try {
    if (has_null(request_, arrays)) throw InvalidArgument("an array is a null pointer");
    const ArrangedPlan& plan = plan_for(Arrangement(request_, arrays));
    plan.run(plan.views_of(arrays));
  } catch (const std::exception& error) {
    recover(error, arrays);
  }
}

void Handle::recover(const std::exception& error, const Arrays& arrays) const {
  constexpr const char* failure = "execution failed";
  if (std::ranges::count(request_.output.dims, 0, &Iodim::length) > 0) return;
  if (has_null(request_, arrays)) stop(failure, "an array is a null pointer");
  if (dynamic_cast<const InvalidArgument*>(&error) == nullptr) stop(failure, error.what());
  or_stop(failure, [&] { run_through_copy(request_, arrays, options_); });
}

}  // namespace wingbeat::fftw
