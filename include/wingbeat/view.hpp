#pragma once

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

#include <wingbeat/problem.hpp>
#include <wingbeat/types.hpp>

namespace wingbeat {

enum class MemorySpace { host, device };

/// The C++ types that a transform reads and writes.
template <class T>
concept Element =
    Real<T> || std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

/// The C++ types that a view can point to.
template <class T>
concept Sample = Element<T> || std::same_as<T, std::int8_t> || std::same_as<T, std::uint8_t> ||
    std::same_as<T, std::int16_t> || std::same_as<T, std::uint16_t>;

template <class Range>
using RangeElement = std::remove_cvref_t<decltype(*std::data(std::declval<Range&>()))>;

/// A contiguous range of elements.
template <class Range>
concept ElementRange = Element<RangeElement<Range>>;

template <class Range>
concept SampleRange = Sample<RangeElement<Range>>;

template <Sample T>
inline constexpr ElementType element_type_of =
    std::same_as<T, float>                 ? ElementType::float32
    : std::same_as<T, double>              ? ElementType::float64
    : std::same_as<T, std::complex<float>> ? ElementType::complex64
    : std::same_as<T, std::int8_t>         ? ElementType::int8
    : std::same_as<T, std::uint8_t>        ? ElementType::uint8
    : std::same_as<T, std::int16_t>        ? ElementType::int16
    : std::same_as<T, std::uint16_t>       ? ElementType::uint16
                                           : ElementType::complex128;

/// Memory that a plan reads or writes; it owns nothing. A view starts at the lowest address that
/// the problem uses, which is not element 0 where a stride is negative.
///
/// A view of const elements is never written to, and is refused as an output.
class View {
 public:
  /// Host memory: a `std::vector`, `std::span`, `std::array` or the like.
  template <SampleRange Range>
  View(Range&& range) noexcept
      : View(std::data(range), element_type_of<RangeElement<Range>>,
             static_cast<Extent>(std::size(range)), MemorySpace::host) {}

  /// `size` elements of a type that is known only at run time.
  View(void* data, ElementType type, Extent size, MemorySpace space) noexcept
      : data_(data), type_(type), size_(size), space_(space), writable_(true) {}
  View(const void* data, ElementType type, Extent size, MemorySpace space) noexcept
      : data_(data), type_(type), size_(size), space_(space), writable_(false) {}

  /// Complex data in two real views of one type and memory space.
  WINGBEAT_API static View split(const View& real, const View& imaginary);

  const void* data() const noexcept { return data_; }
  /// The second array of a split view, or else null.
  const void* imaginary_data() const noexcept { return imaginary_; }
  ElementType type() const noexcept { return type_; }
  Extent size() const noexcept { return size_; }
  MemorySpace space() const noexcept { return space_; }
  bool is_writable() const noexcept { return writable_; }

 private:
  const void* data_;
  const void* imaginary_ = nullptr;
  ElementType type_;
  Extent size_;
  MemorySpace space_;
  bool writable_;
};

template <class T>
View host_view(T* data, Extent size) noexcept {
  return {data, element_type_of<std::remove_const_t<T>>, size, MemorySpace::host};
}

template <class T>
View device_view(T* data, Extent size) noexcept {
  return {data, element_type_of<std::remove_const_t<T>>, size, MemorySpace::device};
}

}  // namespace wingbeat
