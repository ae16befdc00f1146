#include <algorithm>

#include <wingbeat/error.hpp>
#include <wingbeat/view.hpp>

#include "core/element.hpp"
#include "core/text.hpp"

namespace wingbeat {

View View::split(const View& real, const View& imaginary) {
  if (core::is_complex(real.type_) || core::is_integer(real.type_) ||
      real.type_ != imaginary.type_) {
    throw InvalidArgument(core::concat("a split view cannot be made of ", core::name_of(real.type_),
                                       " and ", core::name_of(imaginary.type_),
                                       "; use two real views of one floating-point type"));
  }
  if (real.space_ != imaginary.space_) {
    throw InvalidArgument(
        "one array of a split view is in host memory and the other in device memory; put both in "
        "the same");
  }
  View view = real;
  view.imaginary_ = imaginary.data_;
  view.type_ = real.type_ == ElementType::float32   ? ElementType::complex64
               : real.type_ == ElementType::float64 ? ElementType::complex128
               : real.type_ == ElementType::float16 ? ElementType::complex32
                                                    : ElementType::complex_bfloat16;
  view.size_ = std::min(real.size_, imaginary.size_);
  view.writable_ = real.writable_ && imaginary.writable_;
  if (view.size_ > 0 && (view.data_ == nullptr || view.imaginary_ == nullptr)) {
    throw InvalidArgument("an array of a split view is a null pointer");
  }
  return view;
}

}  // namespace wingbeat
