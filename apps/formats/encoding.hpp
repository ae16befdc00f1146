#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/source.hpp"

namespace wingbeat::formats {

/// How a file stores one number, and what the number stands for: (stored - zero) * gain.
struct Encoding {
  enum class Type { signed_integer, unsigned_integer, floating, mu_law, a_law };

  Type type = Type::floating;
  /// The bytes of one real number: integers have 1 to 8, and floats 2, 4 or 8.
  int width = 4;
  bool big_endian = false;
  bool is_complex = false;
  double zero = 0;
  double gain = 1;

  /// Reads NumPy's names: `int16`, `>i2`, `complex64` and so on.
  static std::optional<Encoding> parse(std::string_view dtype);
  /// Reads SigMF's names, such as `ci16_le` and `cu8`. Integers are scaled to [-1, 1), about the
  /// middle of their range.
  static std::optional<Encoding> parse_radio(std::string_view name);
  std::string name() const;
  Extent sample_bytes() const { return Extent{width} * (is_complex ? 2 : 1); }
  /// Maps the range of an integer to [-1, 1).
  Encoding full_scale() const;
  /// Single for floats of up to 32 bits and for scaled integers of up to 24, else double.
  Precision precision() const;

  /// Converts `count` real numbers, and may change `stored` while it does.
  void decode(char* stored, Extent count, Scalars out) const;
};

}  // namespace wingbeat::formats
