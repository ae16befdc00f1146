#pragma once

#include <cstdlib>
#include <memory>
#include <string_view>
#include <vector>

#include "formats/source.hpp"

namespace wingbeat::formats {

ElementType element_type(Precision precision, bool is_complex);
/// NumPy's name for it.
std::string element_name(Precision precision, bool is_complex);
constexpr Extent element_bytes(Precision precision, bool is_complex) {
  return (precision == Precision::f32 ? 4 : 8) * (is_complex ? 2 : 1);
}

/// A row-major array in memory, of a type that is known at run time. It starts as zeros.
class Array {
 public:
  Array(std::vector<Extent> shape, Precision precision, bool is_complex);

  const std::vector<Extent>& shape() const { return shape_; }
  Precision precision() const { return precision_; }
  bool is_complex() const { return is_complex_; }
  ElementType type() const { return element_type(precision_, is_complex_); }
  std::string type_name() const { return element_name(precision_, is_complex_); }
  Extent size() const { return size_; }
  /// The real numbers in one element.
  Extent parts() const { return is_complex_ ? 2 : 1; }
  Extent scalar_count() const { return size_ * parts(); }
  Extent scalar_bytes() const { return element_bytes(precision_, false); }
  Extent size_bytes() const { return scalar_count() * scalar_bytes(); }

  void* data() { return data_; }
  const void* data() const { return data_; }
  std::string_view bytes() const {
    return std::string_view(static_cast<const char*>(data_), size_bytes());
  }
  /// The real numbers from the `first` on. A complex element is two of them.
  Scalars scalars(Extent first = 0);
  double scalar(Extent index) const {
    return precision_ == Precision::f32 ? static_cast<const float*>(data_)[index]
                                        : static_cast<const double*>(data_)[index];
  }
  void set_scalar(Extent index, double value) {
    if (precision_ == Precision::f32) {
      static_cast<float*>(data_)[index] = static_cast<float>(value);
    } else {
      static_cast<double*>(data_)[index] = value;
    }
  }
  double real(Extent element) const { return scalar(element * parts()); }
  double imaginary(Extent element) const { return is_complex_ ? scalar((2 * element) + 1) : 0; }
  double magnitude(Extent element) const;

  /// Cut or padded with zeros to `shape`, and made complex if that is asked for. It is copied only
  /// if it changes.
  Array fitted(const std::vector<Extent>& shape, bool is_complex) &&;

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  std::vector<Extent> shape_;
  Precision precision_;
  bool is_complex_;
  Extent size_;
  std::unique_ptr<void, Free> block_;
  void* data_ = nullptr;
};

/// Of an even count, the upper of the two in the middle.
double median_of(std::vector<double> values);

/// The index of the first number that is NaN or infinite, or `count`.
Extent first_not_finite(Scalars values, Extent count);

}  // namespace wingbeat::formats
