#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include <wingbeat/error.hpp>

#include "core/text.hpp"
#include "distributed/worker.hpp"

namespace wingbeat::distributed {
namespace {

using Bytes = unsigned char;
using RowMove = void (*)(const Bytes* from, Index from_stride, Bytes* to, Index to_stride,
                         Index count);

template <class T, int Parts, int FromBits, int ToBits>
void move_row(const Bytes* from, Index from_stride, Bytes* to, Index to_stride, Index count) {
  constexpr Index size = Parts * sizeof(T);
  if constexpr (FromBits + ToBits != 0) {
    for (Index i = 0; i < count; ++i, from += from_stride, to += to_stride) {
      move_element<T, Parts>(from, FromBits, to, ToBits);
    }
  } else if (from_stride == size && to_stride == size) {
    std::memcpy(to, from, count * size);
  } else {
    for (Index i = 0; i < count; ++i) std::memcpy(to + i * to_stride, from + i * from_stride, size);
  }
}

template <class T, int Parts, int Bits = 16>
RowMove row_move(const Move& move) {
  if constexpr (Bits <= 48 && Bits < 8 * sizeof(T)) {
    if (move.from_bits == Bits) return move_row<T, Parts, Bits, 0>;
    if (move.to_bits == Bits) return move_row<T, Parts, 0, Bits>;
    return row_move<T, Parts, Bits + 8>(move);
  }
  return move_row<T, Parts, 0, 0>;
}

void run(const Move& move, RowMove row) {
  // A transposing copy goes in strips, so that the lines which it reads stay in cache.
  constexpr Index strip = 16;
  const bool transposes = move.count[1] > 1 && move.from_stride[1] < move.from_stride[0];
  const Index width = transposes ? strip : move.count[0];
  Index at[4] = {};
  for (at[3] = 0; at[3] < move.count[3]; ++at[3]) {
    for (at[2] = 0; at[2] < move.count[2]; ++at[2]) {
      for (at[0] = 0; at[0] < move.count[0]; at[0] += width) {
        for (at[1] = 0; at[1] < move.count[1]; ++at[1]) {
          row(move.from + offset_at(at, move.from_stride), move.from_stride[0],
              move.to + offset_at(at, move.to_stride), move.to_stride[0],
              std::min(width, move.count[0] - at[0]));
        }
      }
    }
  }
}

template <class T, int Parts>
void multiply_all(const Product product) {
  for (Index l = 0; l < product.count[3]; ++l) {
    for (Index k = 0; k < product.count[2]; ++k) {
      for (Index j = 0; j < product.count[1]; ++j) {
        for (Index i = 0; i < product.count[0]; ++i) {
          multiply_element<T, Parts>(product, {i, j, k, l});
        }
      }
    }
  }
}

struct Loops {
  RowMove (*row)(const Move&);
  void (*multiply)(Product);
};

template <class T, int Parts>
constexpr Loops loops{row_move<T, Parts>, multiply_all<T, Parts>};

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

  void zero(std::byte* data, Extent bytes, Stream /*stream*/) const override {
    std::memset(data, 0, bytes);
  }

  void copy(ElementType type, const std::vector<Copy>& copies,
            const Buffers& buffers) const override {
    for (const Copy& each : copies) run(each.in(buffers), loops_of(type).row(each.loops));
  }

  void multiply(ElementType type, const Product& product, Stream /*stream*/) const override {
    loops_of(type).multiply(product);
  }
};

}  // namespace

Memory allocate_host(Extent bytes) {
  constexpr Extent huge_page = Extent{2} << 20;
  const Extent alignment = bytes >= 2 * huge_page ? huge_page : 4096;
  const Extent size = (std::max<Extent>(bytes, 1) + alignment - 1) / alignment * alignment;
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
