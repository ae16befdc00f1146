#pragma once

// target_cuda.hpp's functions for AMD's GPUs. They use only the compiler's built-ins, so HIP's
// headers may come before or after.

#include "element.hpp"

namespace wingbeat::kernel::detail {

// ---- Threads, wavefronts and blocks ----

WINGBEAT_DEVICE char* shared_memory() {
  extern __attribute__((shared, aligned(16))) char wingbeat_shared_memory[];
  return wingbeat_shared_memory;
}

WINGBEAT_DEVICE void block_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

/// A wavefront runs in lockstep, so this only keeps the compiler from moving accesses.
WINGBEAT_DEVICE void warp_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

WINGBEAT_DEVICE unsigned block_index() { return __builtin_amdgcn_workgroup_id_x(); }
WINGBEAT_DEVICE unsigned thread_number() { return __builtin_amdgcn_workitem_id_x(); }
WINGBEAT_DEVICE unsigned block_size() { return __builtin_amdgcn_workgroup_size_x(); }
WINGBEAT_DEVICE unsigned wavefront_lanes() { return __builtin_amdgcn_wavefrontsize(); }

template <unsigned Threads>
WINGBEAT_DEVICE unsigned thread_index() {
  const unsigned thread = thread_number();
  __builtin_assume(thread < Threads);
  return thread;
}

WINGBEAT_DEVICE unsigned disguise(unsigned value) {
  unsigned zero = 0;
  asm volatile("" : "+s"(zero));
  return value + zero;
}

WINGBEAT_DEVICE int forget_range(int value) {
  asm("" : "+v"(value));
  return value;
}

WINGBEAT_DEVICE void follow_previous_kernel() {}
WINGBEAT_DEVICE void trap() { __builtin_trap(); }

/// With a mask under 32, the halves of a wavefront of 64 keep to themselves.
template <class Number>
WINGBEAT_DEVICE Number shuffle_xor(Number value, int mask) {
  struct Words {
    int each[sizeof(Number) / 4];
  };
  const int lane = static_cast<int>(thread_number() % wavefront_lanes());
  auto words = __builtin_bit_cast(Words, value);
  for (int& word : words.each) word = __builtin_amdgcn_ds_bpermute(4 * (lane ^ mask), word);
  return __builtin_bit_cast(Number, words);
}

WINGBEAT_DEVICE unsigned uniform(unsigned value) { return __builtin_amdgcn_readfirstlane(value); }

// ---- Clusters: there are none, so each is one block. ----

WINGBEAT_DEVICE int cluster_rank() { return 0; }
WINGBEAT_DEVICE void cluster_arrive() {}
WINGBEAT_DEVICE void cluster_arrive_relaxed() {}
WINGBEAT_DEVICE void cluster_wait() { block_barrier(); }
WINGBEAT_DEVICE void cluster_barrier() { block_barrier(); }
WINGBEAT_DEVICE void* cluster_address(void* local, int /*rank*/) { return local; }
WINGBEAT_DEVICE void init_mbarrier(void* /*mbarrier*/, unsigned /*expected_bytes*/) {}
template <class Real>
WINGBEAT_DEVICE void send(void* local, int bytes, int /*rank*/, void* /*mbarrier*/,
                          Complex<Real> value) {
  write_pair(reinterpret_cast<Pair<Real>*>(static_cast<char*>(local) + bytes), value);
}
WINGBEAT_DEVICE void await_mbarrier(void* /*mbarrier*/) { block_barrier(); }

// ---- Device memory. An access that names no address space would also wait for shared memory. ----

template <class Real>
using TwoOf = Real __attribute__((ext_vector_type(2)));
template <class T>
using InGlobal = T __attribute__((address_space(1)));
template <class T>
using InConstant = T __attribute__((address_space(4)));

template <bool Streams, class T>
WINGBEAT_DEVICE T read_ahead(const T* at) {
  const auto* global = (const InGlobal<T>*)at;
  if constexpr (Streams) return __builtin_nontemporal_load(global);
  return *global;
}
template <bool Streams, class Real>
WINGBEAT_DEVICE Complex<Real> read_pair_ahead(const Real* at) {
  const TwoOf<Real> two = read_ahead<Streams>(reinterpret_cast<const TwoOf<Real>*>(at));
  return {two.x, two.y};
}
template <bool Streams, class T>
WINGBEAT_DEVICE void write_behind(T* at, T x) {
  auto* global = (InGlobal<T>*)at;
  if constexpr (Streams) return __builtin_nontemporal_store(x, global);
  *global = x;
}
template <bool Streams, class Real>
WINGBEAT_DEVICE void write_pair_behind(Real* at, const Complex<Real>& x) {
  write_behind<Streams>(reinterpret_cast<TwoOf<Real>*>(at), TwoOf<Real>{x.re, x.im});
}

template <class Real>
WINGBEAT_DEVICE Complex<Real> read_constant(const Pair<Real>* at) {
  const TwoOf<Real> two = *(const InConstant<TwoOf<Real>>*)at;
  return {two.x, two.y};
}

WINGBEAT_DEVICE void prefetch(const char* /*start*/, unsigned /*bytes*/) {}
template <class Number>
WINGBEAT_DEVICE Number* anchored(Number* address) {
  return address;
}
template <class Real>
WINGBEAT_DEVICE Real read_alone(const Real* address) {
  return *address;
}
template <class Real>
WINGBEAT_DEVICE void write_alone(Real* address, Real value) {
  *address = value;
}

// ---- Counters on which blocks wait for each other ----

WINGBEAT_DEVICE unsigned draw_ticket(unsigned* counter) {
  return __hip_atomic_fetch_add(counter, 1U, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
WINGBEAT_DEVICE void publish(unsigned* counter, unsigned amount) {
  __hip_atomic_fetch_add(counter, amount, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}
WINGBEAT_DEVICE void await(const unsigned* counter, unsigned target) {
  while (__hip_atomic_load(counter, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) < target) {
    __builtin_amdgcn_s_sleep(2);
  }
}

// ---- For sizes that are known only at run time ----

WINGBEAT_DEVICE unsigned multiply_high(unsigned a, unsigned b) {
  return static_cast<unsigned>(static_cast<unsigned long long>(a) * b >> 32U);
}
WINGBEAT_DEVICE char* advance(char* at, int count, int step) {
  return at + static_cast<long long>(count) * step;
}

// ---- Floats of 16 bits ----

WINGBEAT_DEVICE float half_to_float(unsigned short bits) {
  return __builtin_bit_cast(_Float16, bits);
}
WINGBEAT_DEVICE unsigned short float_to_half(float value) {
  return __builtin_bit_cast(unsigned short, static_cast<_Float16>(value));
}

}  // namespace wingbeat::kernel::detail
