#pragma once

#include <cmath>
#include <cstring>
#include <vector>

#include <wingbeat/kernel/description.hpp>

#include "support/oracle.hpp"

namespace wingbeat::test {

using Bytes = std::vector<unsigned char>;

/// One side of a batch, as it lies in memory.
struct Format {
  using Width = kernel::detail::Width;

  Width width;
  bool real;

  std::size_t part_bytes() const { return width == Width::f16 ? 2 : width == Width::f64 ? 8 : 4; }
  std::size_t element_bytes() const { return part_bytes() * (real ? 1 : 2); }

  /// Multiples of 1 / 1024 below 1, as the inputs are, are exact in every width.
  void put(unsigned char* place, long double value) const {
    const auto wide = static_cast<double>(value);
    const auto narrow = static_cast<float>(value);
    int exponent = 0;
    const double fraction = std::frexp(std::abs(wide), &exponent);
    const int size = wide == 0 ? 0 : (exponent + 13) * 1024 + static_cast<int>(fraction * 2048);
    const auto half = static_cast<unsigned short>((wide < 0 ? 0x8000 : 0) + size);
    if (part_bytes() == 2) std::memcpy(place, &half, 2);
    if (part_bytes() == 4) std::memcpy(place, &narrow, 4);
    if (part_bytes() == 8) std::memcpy(place, &wide, 8);
  }

  template <class T>
  static T bits_at(const unsigned char* place) {
    T value;
    std::memcpy(&value, place, sizeof value);
    return value;
  }

  long double get(const unsigned char* place) const {
    if (part_bytes() == 4) return bits_at<float>(place);
    if (part_bytes() == 8) return bits_at<double>(place);
    const int half = bits_at<unsigned short>(place);
    const int exponent = half >> 10 & 31;
    if (exponent == 31) return std::nan("");
    const double size =
        std::ldexp((half & 1023) + (exponent > 0 ? 1024 : half & 1023), exponent - 25);
    return half >= 0x8000 ? -size : size;
  }

  Bytes encode(const Values& values) const {
    Bytes bytes(values.size() * element_bytes());
    for (std::size_t i = 0; i < values.size(); ++i) {
      put(&bytes[i * element_bytes()], values[i].real());
      if (!real) put(&bytes[i * element_bytes() + part_bytes()], values[i].imag());
    }
    return bytes;
  }

  Values decode(const Bytes& bytes, std::size_t count) const {
    Values values(count);
    for (std::size_t i = 0; i < count; ++i) {
      const unsigned char* place = &bytes[i * element_bytes()];
      values[i] = {get(place), real ? 0 : get(place + part_bytes())};
    }
    return values;
  }
};

}  // namespace wingbeat::test
