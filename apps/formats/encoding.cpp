#include "formats/encoding.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "formats/text.hpp"

namespace wingbeat::formats {
namespace {

static_assert(std::endian::native == std::endian::little);

using Type = Encoding::Type;

template <class Stored>
Stored load(const char* at) {
  Stored value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

double half_value(unsigned bits) {
  const int exponent = static_cast<int>((bits >> 10) & 31);
  const unsigned fraction = bits & 1023;
  double value = std::ldexp(exponent == 0 ? fraction : fraction + 1024, std::max(exponent, 1) - 25);
  if (exponent == 31) {
    value = fraction == 0 ? std::numeric_limits<double>::infinity()
                          : std::numeric_limits<double>::quiet_NaN();
  }
  return (bits & 0x8000) != 0 ? -value : value;
}

// The two laws of ITU-T G.711, on the scale of 16-bit samples.
int mu_law_value(unsigned code) {
  code = ~code;
  const int size = static_cast<int>((((code & 15) << 3) + 132) << ((code >> 4) & 7)) - 132;
  return (code & 0x80) != 0 ? -size : size;
}

int a_law_value(unsigned code) {
  code ^= 0x55;
  const unsigned segment = (code >> 4) & 7;
  const unsigned step = ((code & 15) << 4) + 8;
  const int size = static_cast<int>(segment == 0 ? step : (step + 256) << (segment - 1));
  return (code & 0x80) != 0 ? size : -size;
}

/// Any encoding, from little-endian bytes.
double value_of(const Encoding& encoding, const char* at) {
  std::uint64_t bits = 0;
  for (int i = 0; i < encoding.width; ++i) {
    bits |= std::uint64_t{load<std::uint8_t>(at + i)} << (8 * i);
  }
  const int unused = 64 - (8 * encoding.width);
  switch (encoding.type) {
    case Type::signed_integer:
      return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
    case Type::unsigned_integer:
      return static_cast<double>(bits);
    case Type::mu_law:
      return mu_law_value(bits);
    case Type::a_law:
      return a_law_value(bits);
    case Type::floating:
      break;
  }
  if (encoding.width == 2) return half_value(bits);
  return encoding.width == 4 ? load<float>(at) : load<double>(at);
}

/// A 24-bit sample, as most recorders store one.
struct Int24 {
  std::array<std::uint8_t, 3> bytes;

  explicit operator double() const {
    return bytes[0] + (bytes[1] * 256) + (((bytes[2] ^ 128) - 128) * 65536);
  }
};

/// The common encodings, in a loop that vectorises.
template <class Stored, class T>
void convert(const Encoding& encoding, const char* stored, Extent count, T* out) {
  using Wide = std::conditional_t<sizeof(Stored) <= 2 || std::is_same_v<Stored, float>, T, double>;
  const auto zero = static_cast<Wide>(encoding.zero);
  const auto gain = static_cast<Wide>(encoding.gain);
  for (Extent i = 0; i < count; ++i) {
    const auto value = static_cast<Wide>(load<Stored>(stored + (i * sizeof(Stored))));
    out[i] = static_cast<T>((value - zero) * gain);
  }
}

template <class T>
void decode_as(const Encoding& encoding, const char* stored, Extent count, T* out) {
  const auto is = [&](Type type, int width) {
    return encoding.type == type && encoding.width == width;
  };
  if (is(Type::floating, 4)) {
    convert<float>(encoding, stored, count, out);
  } else if (is(Type::floating, 8)) {
    convert<double>(encoding, stored, count, out);
  } else if (is(Type::signed_integer, 2)) {
    convert<std::int16_t>(encoding, stored, count, out);
  } else if (is(Type::signed_integer, 3)) {
    convert<Int24>(encoding, stored, count, out);
  } else if (is(Type::signed_integer, 4)) {
    convert<std::int32_t>(encoding, stored, count, out);
  } else if (is(Type::unsigned_integer, 1)) {
    convert<std::uint8_t>(encoding, stored, count, out);
  } else if (is(Type::signed_integer, 1)) {
    convert<std::int8_t>(encoding, stored, count, out);
  } else if (is(Type::unsigned_integer, 2)) {
    convert<std::uint16_t>(encoding, stored, count, out);
  } else {
    for (Extent i = 0; i < count; ++i) {
      const double value = value_of(encoding, stored + (i * encoding.width));
      out[i] = static_cast<T>((value - encoding.zero) * encoding.gain);
    }
  }
}

}  // namespace

std::optional<Encoding> Encoding::parse(std::string_view dtype) {
  Encoding encoding;
  if (!dtype.empty() && std::string_view("<>=|").find(dtype[0]) != npos) {
    encoding.big_endian = dtype[0] == '>';
    dtype.remove_prefix(1);
  }
  if (dtype == "b1" || dtype == "bool") dtype = "u1";
  const auto digits = std::min(dtype.find_first_of("0123456789"), dtype.size());
  const auto kind = dtype.substr(0, digits);
  Extent size = to_integer(dtype.substr(digits)).value_or(0);
  if (!is_one_of(kind, "i u f c int uint float complex")) return std::nullopt;
  if (kind.size() > 1) size = size % 8 == 0 ? size / 8 : 0;
  encoding.is_complex = kind[0] == 'c';
  encoding.type = kind[0] == 'i'   ? Type::signed_integer
                  : kind[0] == 'u' ? Type::unsigned_integer
                                   : Type::floating;
  const bool known = encoding.is_complex ? size == 8 || size == 16
                     : kind[0] == 'f'    ? size == 2 || size == 4 || size == 8
                                         : size >= 1 && size <= 8;
  if (!known) return std::nullopt;
  encoding.width = static_cast<int>(encoding.is_complex ? size / 2 : size);
  return encoding;
}

std::optional<Encoding> Encoding::parse_radio(std::string_view name) {
  const bool big_endian = name.ends_with("_be");
  if (big_endian || name.ends_with("_le")) name.remove_suffix(3);
  if (name.size() < 3 || (name[0] != 'c' && name[0] != 'r')) return std::nullopt;
  const char* const kind = name[1] == 'f'                     ? "float"
                           : name[1] == 'u'                   ? "uint"
                           : name[1] == 'i' || name[1] == 's' ? "int"
                                                              : "";
  auto encoding = parse(text("{}{}", kind, name.substr(2)));
  if (!encoding || *kind == '\0') return std::nullopt;
  encoding->big_endian = big_endian;
  encoding->is_complex = name[0] == 'c';
  Encoding scaled = encoding->full_scale();
  // A converter has no code for zero: its 256 levels lie evenly about 127.5.
  if (scaled.type == Type::unsigned_integer) scaled.zero -= 0.5;
  return scaled;
}

std::string Encoding::name() const {
  if (type == Type::mu_law) return "mu-law";
  if (type == Type::a_law) return "A-law";
  const char* const order = big_endian && width > 1 ? ", big-endian" : "";
  if (type == Type::floating) {
    return text("{}{}{}", is_complex ? "complex" : "float", 8 * sample_bytes(), order);
  }
  return text("{}{}int{}{}", is_complex ? "complex " : "",
              type == Type::unsigned_integer ? "u" : "", width * 8, order);
}

Encoding Encoding::full_scale() const {
  if (type == Type::floating) return *this;
  const bool companded = type == Type::mu_law || type == Type::a_law;
  const double half_range = std::ldexp(1.0, companded ? 15 : (8 * width) - 1);
  Encoding scaled = *this;
  scaled.zero = type == Type::unsigned_integer ? half_range : 0;
  scaled.gain = 1 / half_range;
  return scaled;
}

Precision Encoding::precision() const {
  const bool single = type == Type::floating ? width <= 4 : width <= 3 && gain != 1;
  return single ? Precision::f32 : Precision::f64;
}

void Encoding::decode(char* stored, Extent count, Scalars out) const {
  if (big_endian && width > 1) {
    for (Extent i = 0; i < count; ++i) {
      std::reverse(stored + (i * width), stored + ((i + 1) * width));
    }
  }
  std::visit([&](auto* to) { decode_as(*this, stored, count, to); }, out);
}

}  // namespace wingbeat::formats
