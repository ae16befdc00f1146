#pragma once

#include "wingbeat/kernel/detail/element.hpp"
#include "wingbeat/kernel/detail/hardware.hpp"

// Shared memory by 32-bit addresses, and copies that take no registers. With pointers and run-time
// pitches, the compiler spends more instructions on addresses than on arithmetic.

namespace wingbeat::cuda::instant {

namespace wk = kernel::detail;

#if defined(__CUDACC__)

WINGBEAT_DEVICE unsigned shared_origin() { return wk::shared_address(wk::shared_memory()); }

WINGBEAT_DEVICE void load_shared(unsigned address, float& value) {
  asm volatile("ld.shared.f32 %0, [%1];" : "=f"(value) : "r"(address));
}
WINGBEAT_DEVICE void load_shared(unsigned address, double& value) {
  asm volatile("ld.shared.f64 %0, [%1];" : "=d"(value) : "r"(address));
}
WINGBEAT_DEVICE void load_shared(unsigned address, wk::Complex<float>& value) {
  asm volatile("ld.shared.v2.f32 {%0, %1}, [%2];" : "=f"(value.re), "=f"(value.im) : "r"(address));
}
WINGBEAT_DEVICE void load_shared(unsigned address, wk::Complex<double>& value) {
  asm volatile("ld.shared.v2.f64 {%0, %1}, [%2];" : "=d"(value.re), "=d"(value.im) : "r"(address));
}
WINGBEAT_DEVICE void store_shared(unsigned address, const wk::Complex<float>& value) {
  asm volatile("st.shared.v2.f32 [%0], {%1, %2};" ::"r"(address), "f"(value.re), "f"(value.im));
}
WINGBEAT_DEVICE void store_shared(unsigned address, const wk::Complex<double>& value) {
  asm volatile("st.shared.v2.f64 [%0], {%1, %2};" ::"r"(address), "d"(value.re), "d"(value.im));
}

/// Starts a copy from device memory to shared memory, so that a thread can have its whole part of a
/// tile in flight at once.
template <class Unit>
WINGBEAT_DEVICE void start_copy(unsigned address, const void* source) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(Unit) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(source));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(source),
                 "n"(sizeof(Unit)));
  }
#else
  __builtin_assume(__isGlobal(source));
  *static_cast<Unit*>(__cvta_shared_to_generic(address)) = *static_cast<const Unit*>(source);
#endif
}

/// Waits for this thread's copies.
WINGBEAT_DEVICE void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#else
  asm volatile("" ::: "memory");
#endif
}

WINGBEAT_DEVICE void prefetch_to_l2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// Tells the compiler that a pointer from a script is to device memory.
template <class T>
WINGBEAT_DEVICE T* in_device_memory(T* pointer) {
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

WINGBEAT_DEVICE unsigned low_word(double value) { return __double2loint(value); }

#else

inline unsigned shared_origin() { return 0; }
template <class Real>
void load_shared(unsigned address, Real& value) {
  value = *reinterpret_cast<Real*>(wk::shared_memory() + address);
}
template <class Real>
void load_shared(unsigned address, wk::Complex<Real>& value) {
  value = wk::read_pair(reinterpret_cast<wk::Pair<Real>*>(wk::shared_memory() + address));
}
template <class Real>
void store_shared(unsigned address, const wk::Complex<Real>& value) {
  wk::write_pair(reinterpret_cast<wk::Pair<Real>*>(wk::shared_memory() + address), value);
}
template <class Unit>
void start_copy(unsigned address, const void* source) {
  *reinterpret_cast<Unit*>(wk::shared_memory() + address) = *static_cast<const Unit*>(source);
}
inline void finish_copies() {}
inline void prefetch_to_l2(const void* /*address*/) {}
template <class T>
T* in_device_memory(T* pointer) {
  return pointer;
}
inline unsigned low_word(double value) {
  return static_cast<unsigned>(__builtin_bit_cast(unsigned long long, value));
}

#endif

template <class T>
WINGBEAT_DEVICE T read_shared(unsigned address) {
  T value;
  load_shared(address, value);
  return value;
}

template <class T>
WINGBEAT_DEVICE T look_up(const void* table, unsigned index) {
  return *in_device_memory(static_cast<const T*>(table) + index);
}

template <class Real>
WINGBEAT_DEVICE wk::Complex<Real> look_up_value(const void* table, unsigned index) {
  const auto pair = look_up<wk::Pair<Real>>(table, index);
  return {pair.re, pair.im};
}

}  // namespace wingbeat::cuda::instant
