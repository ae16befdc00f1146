#pragma once

#include <wingbeat/types.hpp>

namespace wingbeat::core {

constexpr bool is_complex(ElementType type) {
  return type == ElementType::complex64 || type == ElementType::complex128 ||
         type == ElementType::complex32 || type == ElementType::complex_bfloat16;
}

constexpr ElementType element_type(Precision precision, bool complex,
                                   StoredType stored = StoredType::native) {
  using enum ElementType;
  if (stored == StoredType::f16) return complex ? complex32 : float16;
  if (stored == StoredType::bf16) return complex ? complex_bfloat16 : bfloat16;
  if (precision == Precision::f32) return complex ? complex64 : float32;
  return complex ? complex128 : float64;
}

constexpr Precision precision_of(ElementType type) {
  const bool is_double = type == ElementType::float64 || type == ElementType::complex128;
  return is_double ? Precision::f64 : Precision::f32;
}

constexpr bool is_integer(ElementType type) {
  return type >= ElementType::int8 && type <= ElementType::uint16;
}

constexpr Extent bytes_of(ElementType type) {
  if (is_integer(type)) return type <= ElementType::uint8 ? 1 : 2;
  if (type >= ElementType::float16) return is_complex(type) ? 4 : 2;
  return type == ElementType::float32 ? 4 : type == ElementType::complex128 ? 16 : 8;
}

constexpr const char* name_of(ElementType type) {
  switch (type) {
    case ElementType::float32:
      return "float32";
    case ElementType::float64:
      return "float64";
    case ElementType::complex64:
      return "complex64";
    case ElementType::complex128:
      return "complex128";
    case ElementType::int8:
      return "int8";
    case ElementType::uint8:
      return "uint8";
    case ElementType::int16:
      return "int16";
    case ElementType::uint16:
      return "uint16";
    case ElementType::float16:
      return "float16";
    case ElementType::bfloat16:
      return "bfloat16";
    case ElementType::complex32:
      return "complex32";
    case ElementType::complex_bfloat16:
      return "complex_bfloat16";
  }
  return "an unknown type";
}

}  // namespace wingbeat::core
