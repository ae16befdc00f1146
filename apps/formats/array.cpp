#include "formats/array.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "formats/limits.hpp"

namespace wingbeat::formats {
namespace {

template <class T>
void copy_overlap(const Array& from, const Array& to, T* out) {
  const auto* in = static_cast<const T*>(from.data());
  const Extent in_parts = from.parts();
  const Extent out_parts = to.parts();
  const Extent in_length = from.shape().back();
  const Extent out_length = to.shape().back();
  const Extent length = std::min(in_length, out_length);
  for (Extent line = 0; line < from.size() / in_length; ++line) {
    Extent place = 0;
    Extent stride = out_length;
    Extent rest = line;
    bool kept = true;
    for (auto axis = std::ssize(from.shape()) - 2; axis >= 0 && kept; --axis) {
      const Extent index = rest % from.shape()[axis];
      rest /= from.shape()[axis];
      kept = index < to.shape()[axis];
      place += index * stride;
      stride *= to.shape()[axis];
    }
    for (Extent i = 0; kept && i < length; ++i) {
      const T* element = in + (((line * in_length) + i) * in_parts);
      out[(place + i) * out_parts] = element[0];
      if (in_parts == 2) out[((place + i) * out_parts) + 1] = element[1];
    }
  }
}

template <class T>
Extent find_not_finite(const T* values, Extent count) {
  constexpr Extent block = 1024;
  const auto bad = [](T value) { return !(std::abs(value) <= std::numeric_limits<T>::max()); };
  // A loop with no exit vectorises, so only a block that holds one is searched.
  for (Extent start = 0; start < count; start += block) {
    const Extent end = std::min(count, start + block);
    T found = 0;
    for (Extent i = start; i < end; ++i) found = bad(values[i]) ? 1 : found;
    if (found != 0) return std::find_if(values + start, values + end, bad) - values;
  }
  return count;
}

}  // namespace

Array::Array(std::vector<Extent> shape, Precision precision, bool is_complex)
    : shape_(std::move(shape)),
      precision_(precision),
      is_complex_(is_complex),
      size_(element_count(shape_)) {
  constexpr std::size_t alignment = 64;
  std::size_t space = size_bytes() + alignment;
  block_.reset(std::calloc(space, 1));
  data_ = block_.get();
  if (data_ == nullptr) {
    throw OutOfMemory(text("there is no memory left for an array of {} ({})", shape_text(shape_),
                           bytes_text(static_cast<double>(size_bytes()))));
  }
  std::align(alignment, size_bytes(), data_, space);
}

ElementType element_type(Precision precision, bool is_complex) {
  if (precision == Precision::f32)
    return is_complex ? ElementType::complex64 : ElementType::float32;
  return is_complex ? ElementType::complex128 : ElementType::float64;
}

std::string element_name(Precision precision, bool is_complex) {
  return text("{}{}", is_complex ? "complex" : "float", 8 * element_bytes(precision, is_complex));
}

Scalars Array::scalars(Extent first) {
  if (precision_ == Precision::f32) return static_cast<float*>(data_) + first;
  return static_cast<double*>(data_) + first;
}

double Array::magnitude(Extent element) const {
  const double x = real(element);
  const double y = imaginary(element);
  const double square = (x * x) + (y * y);
  // hypot is slow, and needed only where the square leaves the range of a double.
  return std::isnormal(square) ? std::sqrt(square) : std::hypot(x, y);
}

Array Array::fitted(const std::vector<Extent>& shape, bool is_complex) && {
  if (shape == shape_ && (is_complex_ || !is_complex)) return std::move(*this);
  Array result(shape, precision_, is_complex || is_complex_);
  std::visit([&](auto* out) { copy_overlap(*this, result, out); }, result.scalars());
  return result;
}

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

Extent first_not_finite(Scalars values, Extent count) {
  return std::visit([&](const auto* from) { return find_not_finite(from, count); }, values);
}

}  // namespace wingbeat::formats
