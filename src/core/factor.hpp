#pragma once

#include <vector>

#include <wingbeat/types.hpp>

namespace wingbeat::core {

/// The prime factors of n >= 1 in rising order, each as often as it divides n.
std::vector<Extent> prime_factors(Extent n);

/// The largest prime factor of n, or 1 for n = 1.
Extent largest_prime_factor(Extent n);

/// Every divisor of n >= 1, in rising order.
std::vector<Extent> divisors(Extent n);

/// The numbers in [low, high] with no prime factor above `largest_prime`, in rising order.
std::vector<Extent> smooth_numbers(Extent low, Extent high, Extent largest_prime);

/// a b mod m, with no overflow.
Extent multiply_mod(Extent a, Extent b, Extent m);

/// The smallest generator of the integers 1 .. prime - 1 under multiplication, for Rader's
/// algorithm.
Extent primitive_root(Extent prime);

constexpr Extent ceil_div(Extent a, Extent b) { return (a + b - 1) / b; }

constexpr Extent round_up(Extent a, Extent multiple) { return ceil_div(a, multiple) * multiple; }

}  // namespace wingbeat::core
