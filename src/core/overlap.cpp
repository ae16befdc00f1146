#include "core/overlap.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "core/factor.hpp"

namespace wingbeat::core {
namespace {

using Step = Lattice::Step;

bool has_smaller_stride(const Step& a, const Step& b) { return a.stride < b.stride; }

/// Decides whether some choice of indices gives a sum of index times stride.
class BoundedSum {
 public:
  /// Steps come by rising stride.
  void add(const Step& step) {
    if (step.stride == 0 || step.last == 0) return;
    if (count_ == 0) {
      levels_[count_++] = {step, step.stride * step.last, step.stride};
      return;
    }
    Level& top = levels_[count_ - 1];
    const Extent reach = top.reach + step.stride * step.last;
    const Extent ratio = step.stride / top.step.stride;
    if (step.stride % top.step.stride == 0 && ratio <= top.step.last + 1) {
      // Together the two reach every multiple of the smaller stride, as one longer axis would.
      top.step.last += ratio * step.last;
      top.reach = reach;
    } else {
      levels_[count_++] = {step, reach, std::gcd(top.divisor, step.stride)};
    }
  }

  Overlap reaches(Extent target) {
    if (search(count_, target)) return Overlap::yes;
    return budget_ > 0 ? Overlap::no : Overlap::undecided;
  }

 private:
  struct Level {
    Step step;
    /// The largest sum of this level and those below, and a divisor of every such sum.
    Extent reach;
    Extent divisor;
  };

  bool search(std::size_t levels, Extent target) {
    if (levels == 0) return target == 0;
    const Level& top = levels_[levels - 1];
    if (target < 0 || target > top.reach || target % top.divisor != 0) return false;
    if (levels == 1) return true;

    const Level& below = levels_[levels - 2];
    const Extent stride = top.step.stride;
    Extent index = ceil_div(std::max<Extent>(target - below.reach, 0), stride);
    const Extent last = std::min(top.step.last, target / stride);
    while (index <= last && --budget_ > 0) {
      const Extent rest = target - index * stride;
      if (search(levels - 1, rest)) return true;
      // The indices that leave a multiple of the lower strides' divisor recur with this period.
      index += rest % below.divisor == 0 ? below.divisor / top.divisor : 1;
    }
    return false;
  }

  std::array<Level, 2 * Lattice::capacity> levels_;
  std::size_t count_ = 0;
  long budget_ = 1L << 22;
};

}  // namespace

void Lattice::add(Extent size, Extent stride) {
  if (size <= 1) return;
  const Step step{std::abs(stride), size - 1};
  Step* const end = steps_.data() + count_;
  Step* const place = std::upper_bound(steps_.data(), end, step, has_smaller_stride);
  steps_.at(count_++) = step;
  std::rotate(place, end, end + 1);
}

Overlap Lattice::self_overlap() const {
  // Two indices meet if their difference d has a sum of 0. Take the largest stride at which d is
  // not 0, and d >= 1 there; below it, d + last runs from 0 to 2 last.
  Overlap answer = Overlap::no;
  Extent reach = 0;
  for (std::size_t top = 0; top < count_; ++top) {
    const auto [stride, last] = steps_[top];
    if (stride <= reach) {
      BoundedSum sum;
      for (std::size_t i = 0; i < top; ++i) sum.add({steps_[i].stride, 2 * steps_[i].last});
      sum.add({stride, last - 1});
      const Overlap found = sum.reaches(reach - stride);
      if (found == Overlap::yes) return found;
      if (found == Overlap::undecided) answer = found;
    }
    reach += stride * last;
  }
  return answer;
}

Overlap Lattice::overlap(const Lattice& other, Extent offset) const {
  // Counted down from its highest address, the other lattice adds to this one's side of the sum.
  Extent target = offset;
  for (std::size_t i = 0; i < other.count_; ++i) {
    target += other.steps_[i].stride * other.steps_[i].last;
  }
  std::array<Step, 2 * capacity> both;
  std::merge(steps_.data(), steps_.data() + count_, other.steps_.data(),
             other.steps_.data() + other.count_, both.data(), has_smaller_stride);
  BoundedSum sum;
  for (std::size_t i = 0; i < count_ + other.count_; ++i) sum.add(both[i]);
  return sum.reaches(target);
}

}  // namespace wingbeat::core
