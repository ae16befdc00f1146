#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include <wingbeat/error.hpp>

#include "core/factor.hpp"
#include "core/text.hpp"
#include "distributed/local/worker.hpp"

namespace wingbeat::distributed {
namespace {

using Bytes = unsigned char;
using RowCopy = void (*)(const Bytes* from, Index from_stride, Bytes* to, Index to_stride,
                         Index count);

template <class T, int Parts, int FromBits, int ToBits>
void copy_row(const Bytes* from, Index from_stride, Bytes* to, Index to_stride, Index count) {
  constexpr Index size = Parts * sizeof(T);
  if constexpr (FromBits + ToBits != 0) {
    for (Index i = 0; i < count; ++i, from += from_stride, to += to_stride) {
      copy_element<T, Parts>(from, FromBits, to, ToBits);
    }
  } else if (from_stride == size && to_stride == size) {
    std::memcpy(to, from, count * size);
  } else {
    for (Index i = 0; i < count; ++i) std::memcpy(to + i * to_stride, from + i * from_stride, size);
  }
}

template <class T, int Parts, int Bits = 16>
RowCopy row_copy(const StridedCopy& copy) {
  if constexpr (Bits <= 48 && Bits < 8 * sizeof(T)) {
    if (copy.from_bits == Bits) return copy_row<T, Parts, Bits, 0>;
    if (copy.to_bits == Bits) return copy_row<T, Parts, 0, Bits>;
    return row_copy<T, Parts, Bits + 8>(copy);
  }
  return copy_row<T, Parts, 0, 0>;
}

void run(const StridedCopy& copy, RowCopy row) {
  // A transposing copy goes in strips, so that the lines which it reads stay in cache. Lines
  // that are a large power of two apart share a set, which may have no more than 8 ways.
  const Index strip = copy.from_stride[0] % 2048 == 0 ? 8 : 16;
  const bool transposes = copy.count[1] > 1 && copy.from_stride[1] < copy.from_stride[0];
  const Index width = transposes ? strip : copy.count[0];
  Index at[4] = {};
  for (at[3] = 0; at[3] < copy.count[3]; ++at[3]) {
    for (at[2] = 0; at[2] < copy.count[2]; ++at[2]) {
      for (at[0] = 0; at[0] < copy.count[0]; at[0] += width) {
        for (at[1] = 0; at[1] < copy.count[1]; ++at[1]) {
          row(copy.from + offset_at(at, copy.from_stride), copy.from_stride[0],
              copy.to + offset_at(at, copy.to_stride), copy.to_stride[0],
              std::min(width, copy.count[0] - at[0]));
        }
      }
    }
  }
}

template <class T, int Parts>
void multiply_all(const PointwiseProduct product) {
  const bool only_scales_rows = product.filter == nullptr && product.roots == nullptr &&
                                product.stride[0] == Parts * sizeof(T);
  for (Index l = 0; l < product.count[3]; ++l) {
    for (Index k = 0; k < product.count[2]; ++k) {
      for (Index j = 0; j < product.count[1]; ++j) {
        if (only_scales_rows) {
          T* const row =
              reinterpret_cast<T*>(product.data + offset_at({0, j, k, l}, product.stride));
#pragma omp simd
          for (Index i = 0; i < Parts * product.count[0]; ++i)
            row[i] = static_cast<T>(row[i] * product.scale);
          continue;
        }
        for (Index i = 0; i < product.count[0]; ++i) {
          multiply_element<T, Parts>(product, {i, j, k, l});
        }
      }
    }
  }
}

struct Loops {
  RowCopy (*row)(const StridedCopy&);
  void (*multiply)(PointwiseProduct);
};

template <class T, int Parts>
constexpr Loops loops{row_copy<T, Parts>, multiply_all<T, Parts>};

const Loops& loops_of(ElementType type) {
  if (type == ElementType::float32) return loops<float, 1>;
  if (type == ElementType::float64) return loops<double, 1>;
  return type == ElementType::complex64 ? loops<float, 2> : loops<double, 2>;
}

class HostWorker final : public Worker {
 public:
  Memory allocate(Extent bytes) const override { return allocate_host(bytes); }

  Memory upload(const void* data, Extent bytes) const override {
    Memory memory = allocate_host(bytes);
    std::memcpy(memory.get(), data, bytes);
    return memory;
  }

  void zero(std::byte* data, Extent bytes) const override { std::memset(data, 0, bytes); }

  void copy(ElementType type, const std::vector<PlannedCopy>& copies,
            const Buffers& buffers) const override {
    for (const PlannedCopy& each : copies) run(each.in(buffers), loops_of(type).row(each.loops));
  }

  void multiply(ElementType type, const PointwiseProduct& product,
                Stream /*stream*/) const override {
    loops_of(type).multiply(product);
  }
};

}  // namespace

Memory allocate_host(Extent bytes) {
  constexpr Extent huge_page = Extent{2} << 20;
  const Extent alignment = bytes >= 2 * huge_page ? huge_page : 4096;
  const Extent size = core::round_up(std::max<Extent>(bytes, 1), alignment);
  void* data = std::aligned_alloc(alignment, size);
  if (data == nullptr) {
    throw OutOfMemory(core::concat("there is no room for ", core::format_bytes(bytes),
                                   " of host memory; free some, or use more nodes"));
  }
  if (alignment == huge_page) madvise(data, size, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(data), [](std::byte* memory) { std::free(memory); }};
}

std::unique_ptr<Worker> host_worker() { return std::make_unique<HostWorker>(); }

}  // namespace wingbeat::distributed
