#pragma once

namespace wingbeat::kernel::detail {

template <bool Condition, class A, class B>
struct Selection {
  using Type = A;
};

template <class A, class B>
struct Selection<false, A, B> {
  using Type = B;
};

/// `std::conditional_t`, which NVRTC does not have.
template <bool Condition, class A, class B>
using Select = typename Selection<Condition, A, B>::Type;

/// The narrower of the two signed types that holds every value below `Limit`.
template <long long Limit>
using IndexBelow = Select<(Limit <= (1LL << 31)), int, long long>;

template <long long Limit>
using UnsignedBelow = Select<(Limit <= (1LL << 31)), unsigned, unsigned long long>;

}  // namespace wingbeat::kernel::detail
