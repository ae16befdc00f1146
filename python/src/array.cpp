#include "array.hpp"

#include <nanobind/ndarray.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <wingbeat/error.hpp>

namespace wingbeat::python {
namespace {

using Code = nb::dlpack::dtype_code;

/// An element type, as DLPack and the buffer protocol spell it.
struct Spelling {
  ElementType type;
  Code code;
  std::string_view format;
};

constexpr Spelling spellings[] = {
    {ElementType::complex128, Code::Complex, "Zd"},
    {ElementType::float64, Code::Float, "d"},
    {ElementType::complex64, Code::Complex, "Zf"},
    {ElementType::float32, Code::Float, "f"},
    {ElementType::int8, Code::Int, "b"},
    {ElementType::uint8, Code::UInt, "B"},
    {ElementType::int16, Code::Int, "h"},
    {ElementType::uint16, Code::UInt, "H"},
    {ElementType::float16, Code::Float, "e"},
    {ElementType::bfloat16, Code::Bfloat, {}},
    {ElementType::complex32, Code::Complex, {}},
    {ElementType::complex_bfloat16, Code::Bcomplex, {}},
};

template <class Predicate>
const Spelling& spelling_where(const Predicate& matches) {
  for (const Spelling& spelling : spellings) {
    if (matches(spelling)) return spelling;
  }
  throw Unsupported("the array's element type is not one that Wingbeat reads; convert it first");
}

/// DLPack's DLManagedTensorVersioned.
struct VersionedTensor {
  static constexpr std::uint64_t read_only = 1;
  static constexpr std::uint64_t copied = 2;

  std::uint32_t major;
  std::uint32_t minor;
  void* manager;
  void (*deleter)(VersionedTensor*);
  std::uint64_t flags;
  nb::dlpack::dltensor tensor;
};

/// Frameworks disagree on the strides that mean nothing, and one layout should have one plan.
void settle_strides(Strided& array, bool row_major) {
  row_major = row_major || array.size() == 0;
  array.strides.resize(array.shape.size());
  Extent step = 1;
  for (std::size_t axis = array.shape.size(); axis-- > 0;) {
    if (row_major || array.shape[axis] == 1) array.strides[axis] = step;
    if (array.shape[axis] > 0) step *= array.shape[axis];
  }
}

}  // namespace

Device device_of(int type, int index) {
  switch (type) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value:
    case nb::device::rocm_host::value:
      return Device::cpu();
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value:
      return Device::cuda(index);
    case nb::device::rocm::value:
      return Device::hip(index);
    default:
      throw Unsupported("the array is on a device of DLPack type " + std::to_string(type) +
                        "; move it to the CPU or a CUDA or ROCm GPU");
  }
}

Strided Strided::rows(ElementType type, std::vector<Extent> shape) {
  Strided array{.type = type, .shape = std::move(shape), .strides = {}};
  settle_strides(array, true);
  return array;
}

Extent Strided::size() const noexcept {
  Extent count = 1;
  for (const Extent length : shape) count *= length;
  return count;
}

bool Strided::is_contiguous() const noexcept {
  if (size() == 0) return true;
  Extent step = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; step *= shape[axis]) {
    if (strides[axis] != step) return false;
  }
  return true;
}

View Strided::view() const noexcept {
  Extent lowest = 0;
  Extent highest = -1;
  if (size() > 0) {
    highest = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      (strides[axis] < 0 ? lowest : highest) += (shape[axis] - 1) * strides[axis];
    }
  }
  void* first = data + lowest * bytes_of(type);
  const Extent span = highest - lowest + 1;
  const MemorySpace space = device == Device::cpu() ? MemorySpace::host : MemorySpace::device;
  if (writable) return {first, type, span, space};
  return {static_cast<const void*>(first), type, span, space};
}

BorrowedArray::BorrowedArray(nb::handle exported) : owner_(nb::borrow(exported)) {
  if (PyCapsule_CheckExact(exported.ptr())) {
    read_capsule(exported);
  } else if (!read_buffer(exported)) {
    owner_ = exported.attr("copy")();
    read_buffer(owner_);
    writable = false;
  }
}

// The capsule is not consumed: it keeps the tensor, and its own destructor gives it back.
void BorrowedArray::read_capsule(nb::handle capsule) {
  const nb::dlpack::dltensor* tensor = nullptr;
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor")) {
    tensor = static_cast<nb::dlpack::dltensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
    writable = true;
  } else {
    const auto* versioned =
        static_cast<VersionedTensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor_versioned"));
    if (versioned == nullptr) throw nb::python_error();
    if (versioned->major != 1) {
      throw Unsupported("the array speaks DLPack " + std::to_string(versioned->major) +
                        ", and Wingbeat speaks versions 0 and 1");
    }
    tensor = &versioned->tensor;
    writable = (versioned->flags & (VersionedTensor::read_only | VersionedTensor::copied)) == 0;
  }
  device = device_of(tensor->device.device_type, tensor->device.device_id);
  type = spelling_where([dtype = tensor->dtype](const Spelling& known) {
           return Code{dtype.code} == known.code && dtype.bits == 8 * bytes_of(known.type) && dtype.lanes == 1;
         }).type;
  data = static_cast<std::byte*>(tensor->data) + tensor->byte_offset;
  shape.assign(tensor->shape, tensor->shape + tensor->ndim);
  if (tensor->strides != nullptr) strides.assign(tensor->strides, tensor->strides + tensor->ndim);
  // CuPy 14 divides a negative stride by the element's size as an unsigned number. In bytes it
  // wraps round to what was meant, and any sound stride stays as it is.
  const Extent element_bytes = bytes_of(type);
  for (Extent& stride : strides) {
    stride =
        static_cast<Extent>(static_cast<std::uint64_t>(stride) * element_bytes) / element_bytes;
  }
  settle_strides(*this, tensor->strides == nullptr);
}

bool BorrowedArray::read_buffer(nb::handle array) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_RECORDS_RO) != 0) throw nb::python_error();
  const std::unique_ptr<Py_buffer, decltype(&PyBuffer_Release)> release(&buffer, PyBuffer_Release);

  std::string_view format = buffer.format;
  // These mark the machine's own byte order, which is little-endian.
  if (format.find_first_of("@=^<") == 0) format.remove_prefix(1);
  const Spelling& spelling =
      spelling_where([&](const Spelling& known) { return known.format == format; });
  type = spelling.type;
  data = static_cast<std::byte*>(buffer.buf);
  writable = buffer.readonly == 0;
  shape.assign(buffer.shape, buffer.shape + buffer.ndim);
  strides.assign(buffer.strides, buffer.strides + buffer.ndim);

  const auto alignment = static_cast<std::uintptr_t>(
      spelling.code == Code::Complex ? buffer.itemsize / 2 : buffer.itemsize);
  bool addressable = reinterpret_cast<std::uintptr_t>(data) % alignment == 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    addressable = addressable && (shape[axis] == 1 || strides[axis] % buffer.itemsize == 0);
    strides[axis] /= buffer.itemsize;
  }
  settle_strides(*this, false);
  return addressable || size() == 0;
}

}  // namespace wingbeat::python
