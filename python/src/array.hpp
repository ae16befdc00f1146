#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <wingbeat/device.hpp>
#include <wingbeat/view.hpp>

#include "bindings.hpp"
#include "core/element.hpp"

namespace wingbeat::python {

using core::bytes_of;

/// Where an array's elements lie. It owns nothing, and needs no GIL.
struct Strided {
  /// The address of element (0, 0, ...).
  std::byte* data = nullptr;
  ElementType type = ElementType::float32;
  std::vector<Extent> shape;
  /// In elements. An axis along which no step is ever taken has its row-major stride.
  std::vector<Extent> strides;
  Device device = Device::cpu();
  bool writable = false;

  /// A row-major array that is nowhere yet.
  static Strided rows(ElementType type, std::vector<Extent> shape);

  Extent size() const noexcept;
  bool is_contiguous() const noexcept;
  /// From the lowest address to the highest, as plans take it.
  View view() const noexcept;
};

/// The memory of a Python object, borrowed for as long as this lives. Make and destroy it with the
/// GIL held.
class BorrowedArray : public Strided {
 public:
  /// `exported` is what `Framework.export` gives: a DLPack capsule, or a NumPy array. One of the
  /// latter whose elements are unaligned, or are no whole number of elements apart, is copied, and
  /// is then not writable.
  explicit BorrowedArray(nb::handle exported);

 private:
  void read_capsule(nb::handle capsule);
  /// False where the elements cannot be addressed as they lie.
  bool read_buffer(nb::handle array);

  /// NumPy keeps a buffer's memory for as long as the array, so this is all that must be held.
  nb::object owner_;
};

/// From DLPack's numbers.
Device device_of(int type, int index);

/// The stream with this handle, which `Framework.stream` gives.
inline Stream stream_of(std::uintptr_t handle) noexcept { return reinterpret_cast<void*>(handle); }

}  // namespace wingbeat::python
