#include "cpu/stored.hpp"

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "core/once.hpp"
#include "cpu/engine.hpp"
#include "cpu/instruction_set.hpp"

namespace wingbeat::cpu {
namespace {

const Kernels::SixteenBits& kernels_for(StoredType type) {
  static constinit core::Once<const Kernels*> widest;
  const Kernels& kernels =
      *widest.get([] { return kernels_of(engine().info().architecture, Precision::f32).front(); });
  return type == StoredType::bf16 ? kernels.bfloat16 : kernels.half;
}

template <class T>
void copy(const T* from, Extent from_step, T* to, Extent to_step, Extent count) {
  if (from_step == 1 && to_step == 1) {
    std::copy_n(from, count, to);
  } else {
    for (Extent i = 0; i < count; ++i) to[i * to_step] = from[i * from_step];
  }
}

/// A side with gaps goes through a copy without them, a piece at a time.
template <class From, class To>
void convert(void (*kernel)(const From*, To*, Index), const From* from, Extent from_step, To* to,
             Extent to_step, Extent count) {
  if (from_step == 1 && to_step == 1) return kernel(from, to, count);
  constexpr Extent piece = 256;
  From source[piece];
  To target[piece];
  for (Extent done = 0; done < count; done += piece) {
    const Extent size = std::min(piece, count - done);
    copy(from + done * from_step, from_step, source, 1, size);
    kernel(source, target, size);
    copy(target, 1, to + done * to_step, to_step, size);
  }
}

}  // namespace

template <class T>
void load_run(const StoredRun& run, T* values, Extent step) {
  if constexpr (std::is_same_v<T, float>) {
    if (run.type != StoredType::native) {
      return convert(kernels_for(run.type).widen,
                     static_cast<const std::uint16_t*>(run.array) + run.first, run.stride, values,
                     step, run.count);
    }
  }
  copy(static_cast<const T*>(run.array) + run.first, run.stride, values, step, run.count);
}

template <class T>
void store_run(const StoredRun& run, const T* values, Extent step) {
  if constexpr (std::is_same_v<T, float>) {
    if (run.type != StoredType::native) {
      return convert(kernels_for(run.type).narrow, values, step,
                     static_cast<std::uint16_t*>(run.array) + run.first, run.stride, run.count);
    }
  }
  copy(values, step, static_cast<T*>(run.array) + run.first, run.stride, run.count);
}

template void load_run(const StoredRun&, float*, Extent);
template void load_run(const StoredRun&, double*, Extent);
template void store_run(const StoredRun&, const float*, Extent);
template void store_run(const StoredRun&, const double*, Extent);

}  // namespace wingbeat::cpu
