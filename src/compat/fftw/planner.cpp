#include "compat/fftw/planner.hpp"

#include <fftw3.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <wingbeat/cache.hpp>
#include <wingbeat/error.hpp>

#include "compat/fftw/handle.hpp"
#include "compat/fftw/log.hpp"
#include "compat/fftw/settings.hpp"

namespace wingbeat::fftw {
namespace {

using Seconds = std::chrono::duration<double>;

Rigor rigor_of(unsigned flags) {
  if ((flags & FFTW_ESTIMATE) != 0) return Rigor::estimate;
  if ((flags & FFTW_EXHAUSTIVE) != 0) return Rigor::exhaustive;
  return (flags & FFTW_PATIENT) != 0 ? Rigor::patient : Rigor::measure;
}

bool may_destroy_input(const PlannerCall& call) {
  return (call.flags & FFTW_PRESERVE_INPUT) == 0 &&
         ((call.flags & FFTW_DESTROY_INPUT) != 0 || call.kind == Kind::c2r);
}

/// For each point of a complex transform: 5 for each halving, and more for a large prime.
double flops_per_point(Extent length) {
  const auto of_prime = [](double prime) {
    const double direct = std::max(5 * std::log2(prime), 2 * prime);
    const double by_convolution = 20 * std::log2(2 * prime);
    return std::min(direct, by_convolution);
  };
  double flops = 0;
  for (Extent factor = 2; factor * factor <= length; ++factor) {
    for (; length % factor == 0; length /= factor) flops += of_prime(static_cast<double>(factor));
  }
  return length > 1 ? flops + of_prime(static_cast<double>(length)) : flops;
}

}  // namespace

Planning::Planning(Precision precision, WisdomKey key, unsigned flags)
    : precision_(precision), key_(std::move(key)), rigor_(rigor_of(flags)) {
  const Recall recall = recall_plan(precision, key_);
  const bool wisdom_only = (flags & FFTW_WISDOM_ONLY) != 0;
  if (wisdom_only && recall.rigor < rigor_ && !recall.unreadable) {
    throw Error(key_.spelling + ": FFTW_WISDOM_ONLY is set, and there is no such wisdom");
  }
  is_new_ = recall.rigor < rigor_ && !wisdom_only;
  was_timed_ = recall.rigor >= first_timed_rigor;
  times_ = rigor_ >= first_timed_rigor && !was_timed_ && !wisdom_only;
}

void Planning::remember() const {
  if (is_new_) remember_plan(precision_, key_, rigor_);
}

void Planning::announce() const {
  log("planned", key_.spelling);
  compat::tally_plan('f');
}

Handle* make_plan(Request request, const PlannerCall& call) {
  const Arrangement arrangement(request, call.arrays);
  const Problem problem = problem_of(request, arrangement);
  PlannerSettings settings = settings_of(request.precision);
  const Planning planning(request.precision, {problem.to_string(), settings.threads}, call.flags);

  PlanOptions options{.threads = settings.threads,
                      .may_overwrite_input = may_destroy_input(call),
                      .executor = std::move(settings.executor)};
  PlanOptions planned = options;
  if (planning.times()) {
    planned.effort = Effort::measure;
    planned.time_limit = settings.time_limit >= 0 ? Seconds(settings.time_limit) : Seconds::max();
  } else if (planning.was_timed()) {
    // This takes the recipe from wisdom, and passes over a cached plan that is older than that.
    planned.effort = Effort::measure;
    planned.time_limit = Seconds(0);
  }
  ArrangedPlan plan =
      ArrangedPlan::make(request, arrangement, problem, std::move(planned), !planning.times());
  planning.remember();
  if (!call.is_step) planning.announce();
  return new Handle(std::move(request), call.arrays, std::move(plan), std::move(options));
}

void clean_up(Precision precision) {
  forget_wisdom(precision);
  set_threads(precision, PlannerSettings().threads);
  set_time_limit(precision, PlannerSettings().time_limit);
  clear_caches();
}

double nominal_flops(const Request& request) {
  const std::vector<Iodim>& dims = request.full_side().dims;
  double points = 1;
  double per_point = 0;
  for (std::size_t i = 0; i < dims.size(); ++i) {
    points *= static_cast<double>(dims[i].length);
    if (i < request.loops) continue;
    const RealKind kind =
        request.kind == Kind::r2r ? request.real_kinds[i - request.loops] : RealKind::r2hc;
    // Type 1 is a transform of about twice the length.
    const Extent excess = kind == RealKind::dct1 ? -1 : kind == RealKind::dst1 ? 1 : 0;
    per_point += excess == 0 ? flops_per_point(dims[i].length)
                             : 2 * flops_per_point(2 * (dims[i].length + excess));
  }
  return points * per_point * (request.kind == Kind::c2c ? 1 : 0.5);
}

}  // namespace wingbeat::fftw
