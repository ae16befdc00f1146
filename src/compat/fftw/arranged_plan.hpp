#pragma once

#include <cstddef>

#include <wingbeat/plan.hpp>

#include "compat/fftw/request.hpp"
#include "cpu/reserve.hpp"

namespace wingbeat::fftw {

/// What the addresses of a request's arrays add to it, to make a `Problem`.
struct Arrangement {
  Arrangement(const Request& request, Arrays arrays);

  bool operator==(const Arrangement&) const = default;

  /// The parts of both sides are swapped back, which makes the transform an inverse.
  bool swapped = false;
  bool split_input = false;
  bool split_output = false;
  bool in_place = false;
};

Problem problem_of(const Request& request, const Arrangement& arrangement);

struct Views {
  View input;
  View output;
};

/// The plan for one arrangement of a request's arrays, with its workspace secured.
class ArrangedPlan {
 public:
  /// Where the workspace of the best plan cannot be had, takes one that needs less. Throws
  /// OutOfMemory if there is none. `problem` is their `problem_of`.
  static ArrangedPlan make(const Request& request, const Arrangement& arrangement,
                           const Problem& problem, PlanOptions options, bool from_cache = true);

  const Arrangement& arrangement() const { return arrangement_; }
  const Plan& plan() const { return plan_; }

  /// The arrays must not be null.
  Views views_of(const Arrays& arrays) const;

  /// Whether `unsplit_views` may be given these.
  bool takes_unsplit(Address input, Address output) const {
    return input == output ? unsplit_in_place_ : unsplit_apart_;
  }
  /// For sides that are not split, given the lower part of each one's element (0, 0, ...).
  Views unsplit_views(Address input, Address output) const {
    return {input_.at(input), output_.at(output)};
  }

  /// Throws InvalidArgument, with no data touched, if the sides overlap and are not in place.
  void run(const Views& views) const {
    static constexpr ExecuteOptions options;
    if (workspace_) return run_in_workspace(views);
    plan_.execute(views.input, views.output, options);
  }

 private:
  ArrangedPlan(const Request& request, const Arrangement& arrangement, Plan plan);

  void run_in_workspace(const Views& views) const;

  /// A view, but for its address. A split side has two.
  struct ViewShape {
    ViewShape(const Tensor& side, bool split, Precision precision);

    View at(Address first) const {
      return {reinterpret_cast<void*>(first - bytes_below), type, size, MemorySpace::host};
    }

    ElementType type;
    Extent size;
    std::size_t bytes_below;
  };

  Arrangement arrangement_;
  bool unsplit_in_place_;
  bool unsplit_apart_;
  ViewShape input_;
  ViewShape output_;
  Plan plan_;
  /// FFTW's interface can report a lack of memory only while planning. The cache may have given
  /// `plan_` to others too, so its own workspace would not do.
  bridge::Reserve workspace_;
};

}  // namespace wingbeat::fftw
