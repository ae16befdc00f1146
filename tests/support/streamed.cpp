#include "support/streamed.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>

#include "support/random.hpp"

namespace wingbeat::test {
namespace {

using Stored = std::complex<float>;
using Factors = std::vector<std::vector<std::complex<double>>>;

constexpr Extent piece_size = Extent{1} << 18;

std::size_t bytes_of(Extent elements) {
  return static_cast<std::size_t>(elements) * sizeof(Stored);
}

Signal outer_product(Factors all_factors) {
  return [factors = std::move(all_factors)](Extent first, std::span<std::complex<double>> piece) {
    const auto& last = factors.back();
    std::complex<double> row_factor;
    std::size_t row = static_cast<std::size_t>(first) / last.size();
    std::size_t column = static_cast<std::size_t>(first) % last.size();
    for (std::size_t i = 0; i < piece.size(); ++i) {
      if (i == 0 || column == 0) {
        row_factor = 1;
        std::size_t rest = row++;
        for (auto factor = factors.rbegin() + 1; factor != factors.rend(); ++factor) {
          row_factor *= (*factor)[rest % factor->size()];
          rest /= factor->size();
        }
      }
      piece[i] = row_factor * last[column];
      if (++column == last.size()) column = 0;
    }
  };
}

}  // namespace

StreamedArray::StreamedArray(Target& target, Extent size)
    : target_(target), size_(size), memory_(target, bytes_of(size)) {}

View StreamedArray::view() const {
  return {memory_.data(), ElementType::complex64, size_, target_.space()};
}

void StreamedArray::fill(const Signal& signal) {
  std::vector<std::complex<double>> wide;
  std::vector<Stored> stored;
  for (Extent first = 0; first < size_; first += piece_size) {
    wide.resize(static_cast<std::size_t>(std::min(piece_size, size_ - first)));
    stored.resize(wide.size());
    signal(first, wide);
    std::copy(wide.begin(), wide.end(), stored.begin());
    target_.upload(memory_.data() + bytes_of(first), stored.data(), bytes_of(std::ssize(stored)));
  }
}

void StreamedArray::fill_with_nan() {
  const std::vector<std::byte> piece(bytes_of(piece_size), nan_byte);
  for (Extent first = 0; first < size_; first += piece_size) {
    target_.upload(memory_.data() + bytes_of(first), piece.data(),
                   bytes_of(std::min(piece_size, size_ - first)));
  }
}

double StreamedArray::error_from(const Signal& expected) const {
  const auto square = [](std::complex<double> z) {
    return z.real() * z.real() + z.imag() * z.imag();
  };
  std::vector<std::complex<double>> wide;
  std::vector<Stored> stored;
  double error = 0;
  double energy = 0;
  for (Extent first = 0; first < size_; first += piece_size) {
    wide.resize(static_cast<std::size_t>(std::min(piece_size, size_ - first)));
    stored.resize(wide.size());
    expected(first, wide);
    target_.download(stored.data(), memory_.data() + bytes_of(first), bytes_of(std::ssize(stored)));
    for (std::size_t i = 0; i < wide.size(); ++i) {
      error += square(std::complex<double>(stored[i]) - wide[i]);
      energy += square(wide[i]);
    }
  }
  return std::sqrt(error / energy);
}

SeparablePair separable_pair(const Problem& problem, std::uint64_t seed) {
  // Each factor has so few bits that a product of them all is exact in a float.
  const auto rank = static_cast<int>(problem.shape().size());
  const Extent largest = Extent{1} << ((std::numeric_limits<float>::digits - 2) / rank - 1);
  Random random(seed);

  // The arrays of the batch differ by quarter turns, and by powers of two.
  Factors input{{{1, 0}}};
  for (Extent i = 1; i < problem.batch(); ++i) {
    input[0].push_back(input[0].back() * std::complex<double>(0, i % 3 == 0 ? 0.25 : 2));
  }
  Factors output = input;
  for (const Extent length : problem.shape()) {
    Values line(static_cast<std::size_t>(length));
    for (Value& value : line) {
      value.real(random.between(-largest, largest));
      value.imag(random.between(-largest, largest));
    }
    const Values spectrum = reference(
        Problem::c2c<double>({length}).direction(problem.direction()).norm(problem.norm()), line);
    input.emplace_back(line.begin(), line.end());
    output.emplace_back(spectrum.begin(), spectrum.end());
  }
  return {outer_product(std::move(input)), outer_product(std::move(output))};
}

}  // namespace wingbeat::test
