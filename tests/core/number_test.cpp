#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "core/factor.hpp"
#include "core/roots.hpp"

namespace wingbeat::core {
namespace {

using Numbers = std::vector<Extent>;

TEST(Factor, FindsPrimesAndDivisors) {
  EXPECT_EQ(prime_factors(1), Numbers{});
  EXPECT_EQ(prime_factors(5999), (Numbers{7, 857}));
  EXPECT_EQ(prime_factors((Extent{1} << 32) + 1), (Numbers{641, 6700417}));
  EXPECT_EQ(largest_prime_factor(510), 17);
  EXPECT_EQ(divisors(36), (Numbers{1, 2, 3, 4, 6, 9, 12, 18, 36}));
  EXPECT_EQ(smooth_numbers(10, 20, 3), (Numbers{12, 16, 18}));
}

TEST(Factor, MultipliesWithoutOverflow) {
  constexpr Extent modulus = (Extent{1} << 61) - 1;
  EXPECT_EQ(multiply_mod(modulus - 2, modulus - 3, modulus), 6);
}

TEST(Factor, PrimitiveRootGeneratesEveryResidue) {
  for (Extent prime = 2; prime < 500; ++prime) {
    if (largest_prime_factor(prime) != prime) continue;
    const Extent root = primitive_root(prime);
    std::set<Extent> powers;
    for (Extent i = 1, power = 1; i < prime; ++i) powers.insert(power = power * root % prime);
    EXPECT_EQ(std::ssize(powers), prime - 1) << prime;
  }
}

TEST(Roots, AreExactOnTheAxesForAnyIndex) {
  using Root = std::complex<long double>;
  EXPECT_EQ(unit_root(3, 12), Root(0, -1));
  EXPECT_EQ(unit_root(-3, 12), Root(0, 1));
  EXPECT_EQ(unit_root(12'000'000'000'006, 12), Root(-1, 0));
}

TEST(Roots, FromTwoTablesAreGoodForDouble) {
  constexpr Extent n = 10'007;
  const UnitRoots<long double> roots(n);
  for (Extent k = 0; k < n; ++k) ASSERT_LT(std::abs(roots(k) - unit_root(k, n)), 0x1p-60L) << k;
}

}  // namespace
}  // namespace wingbeat::core
