#pragma once

// The instructions of NVIDIA's GPUs, for target.hpp.

#include "element.hpp"

namespace wingbeat::kernel::detail {

// ---- Threads, warps and blocks ----

/// The block's dynamic shared memory.
WINGBEAT_DEVICE char* shared_memory() {
  extern __shared__ __align__(16) char wingbeat_shared_memory[];
  return wingbeat_shared_memory;
}

WINGBEAT_DEVICE void block_barrier() { __syncthreads(); }

WINGBEAT_DEVICE unsigned block_index() { return blockIdx.x; }

/// This thread's number in a block of one dimension, with its range made known to the compiler.
template <unsigned Threads>
WINGBEAT_DEVICE unsigned thread_index() {
  const unsigned thread = threadIdx.x;
  __builtin_assume(thread < Threads);
  return thread;
}

/// The same value, which the compiler cannot tell. What is derived from it is then computed again,
/// and not kept in registers from the last time, or spilled.
WINGBEAT_DEVICE unsigned disguise(unsigned value) {
  unsigned bytes;
  asm volatile("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return value + (bytes >> 24U);
}

/// Waits until the kernel before has ended. The next one starts as this one's blocks end: blocks
/// that are let in sooner crowd onto the multiprocessors that have room, and leave others idle.
WINGBEAT_DEVICE void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

WINGBEAT_DEVICE unsigned thread_number() { return threadIdx.x; }
WINGBEAT_DEVICE unsigned block_size() { return blockDim.x; }
/// The lanes that run each instruction together.
WINGBEAT_DEVICE unsigned wavefront_lanes() { return 32; }
WINGBEAT_DEVICE void warp_barrier() { __syncwarp(); }
WINGBEAT_DEVICE void trap() { __trap(); }

/// The same value with its range forgotten. A compiler that knows the range turns a sum with a
/// constant into a bitwise or, and then spends registers on an address for each element.
WINGBEAT_DEVICE int forget_range(int value) {
  asm("" : "+r"(value));
  return value;
}

/// The value of the lane whose number differs from this one's in the bits of `mask`.
template <class Number>
WINGBEAT_DEVICE Number shuffle_xor(Number value, int mask) {
  return __shfl_xor_sync(~0U, value, mask);
}

/// Tells the compiler that a value is the same in all lanes, so that a wavefront holds it once.
WINGBEAT_DEVICE unsigned uniform(unsigned value) { return __shfl_sync(~0U, value, 0); }

// ---- Clusters ----

/// This block's rank in its cluster.
WINGBEAT_DEVICE int cluster_rank() {
  int rank;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  return rank;
}

/// The first half of a barrier over the cluster. It publishes this thread's writes.
WINGBEAT_DEVICE void cluster_arrive() { asm volatile("barrier.cluster.arrive;" ::: "memory"); }

/// The first half of a barrier that publishes nothing, and so does not wait for memory.
WINGBEAT_DEVICE void cluster_arrive_relaxed() {
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}

/// The second half: returns when every thread of the cluster has arrived.
WINGBEAT_DEVICE void cluster_wait() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

/// The place in block `rank`'s shared memory that `local` is in this block's.
WINGBEAT_DEVICE void* cluster_address(void* local, int rank) {
  void* remote;
  asm("mapa.u64 %0, %1, %2;" : "=l"(remote) : "l"(local), "r"(rank));
  return remote;
}

WINGBEAT_DEVICE unsigned shared_address(const void* local) {
  return static_cast<unsigned>(__cvta_generic_to_shared(local));
}

WINGBEAT_DEVICE unsigned remote_address(const void* local, int rank) {
  unsigned remote;
  asm("mapa.shared::cluster.u32 %0, %1, %2;"
      : "=r"(remote)
      : "r"(shared_address(local)), "r"(rank));
  return remote;
}

// The PTX of CUDA 12.0 has no asynchronous store, and so gets a barrier over the cluster instead.
#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ == 0

WINGBEAT_DEVICE void init_mbarrier(void* /*mbarrier*/, unsigned /*expected_bytes*/) {}
template <class Real>
WINGBEAT_DEVICE void send(void* local, int bytes, int rank, void* /*mbarrier*/,
                          Complex<Real> value) {
  write_pair(
      reinterpret_cast<Pair<Real>*>(static_cast<char*>(cluster_address(local, rank)) + bytes),
      value);
}
WINGBEAT_DEVICE void await_mbarrier(void* /*mbarrier*/) {
  cluster_arrive();
  cluster_wait();
}

#else

// An mbarrier is 8 bytes of a block's shared memory that count what its cluster sends to it. Unlike
// a barrier over the cluster, it waits for neither the other blocks nor a fence.

/// One thread calls this, before a barrier over the cluster.
WINGBEAT_DEVICE void init_mbarrier(void* mbarrier, unsigned expected_bytes) {
  asm volatile(
      "mbarrier.init.shared::cta.b64 [%0], 1;\n"
      "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;\n"
      "fence.mbarrier_init.release.cluster;" ::"r"(shared_address(mbarrier)),
      "r"(expected_bytes)
      : "memory");
}

/// Writes to the place in block `rank` that is `bytes` past where `local` is in this one.
WINGBEAT_DEVICE void send(void* local, int bytes, int rank, void* mbarrier, Complex<float> value) {
  asm volatile(
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.f32 [%0], {%1, %2}, [%3];" ::
          "r"(remote_address(local, rank) + bytes),
      "f"(value.re), "f"(value.im), "r"(remote_address(mbarrier, rank))
      : "memory");
}
WINGBEAT_DEVICE void send(void* local, int bytes, int rank, void* mbarrier, Complex<double> value) {
  asm volatile(
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.f64 [%0], {%1, %2}, [%3];" ::
          "r"(remote_address(local, rank) + bytes),
      "d"(value.re), "d"(value.im), "r"(remote_address(mbarrier, rank))
      : "memory");
}

/// Every thread of the cluster calls this once it has sent its part.
WINGBEAT_DEVICE void await_mbarrier(void* mbarrier) {
  unsigned full = 0;
  while (full == 0) {
    asm volatile(
        "{.reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; selp.u32 %0, 1, 0, p;}"
        : "=r"(full)
        : "r"(shared_address(mbarrier))
        : "memory");
  }
}

#endif

// ---- Device memory. What `Streams` is touched once, and so is the first to leave L2. ----

// Loads go through L1, since those that bypass it are slower.
// A read that misses L2 fetches its neighbours too, which the next tile of columns will want.
#if __CUDA_ARCH__ >= 800
#define WINGBEAT_AHEAD ".L2::256B"
#else
#define WINGBEAT_AHEAD ""
#endif

#define WINGBEAT_ACCESSES(Real, type, held)                                                    \
  template <bool Streams>                                                                      \
  WINGBEAT_DEVICE Real read_ahead(const Real* at) {                                            \
    Real x;                                                                                    \
    if (Streams)                                                                               \
      asm volatile("ld.global.cs" WINGBEAT_AHEAD type " %0, [%1];"                             \
                   : "=" held(x)                                                               \
                   : "l"(at)                                                                   \
                   : "memory");                                                                \
    else                                                                                       \
      asm volatile("ld.global" WINGBEAT_AHEAD type " %0, [%1];"                                \
                   : "=" held(x)                                                               \
                   : "l"(at)                                                                   \
                   : "memory");                                                                \
    return x;                                                                                  \
  }                                                                                            \
  template <bool Streams>                                                                      \
  WINGBEAT_DEVICE Complex<Real> read_pair_ahead(const Real* at) {                              \
    Complex<Real> x;                                                                           \
    if (Streams)                                                                               \
      asm volatile("ld.global.cs" WINGBEAT_AHEAD ".v2" type " {%0, %1}, [%2];"                 \
                   : "=" held(x.re), "=" held(x.im)                                            \
                   : "l"(at)                                                                   \
                   : "memory");                                                                \
    else                                                                                       \
      asm volatile("ld.global" WINGBEAT_AHEAD ".v2" type " {%0, %1}, [%2];"                    \
                   : "=" held(x.re), "=" held(x.im)                                            \
                   : "l"(at)                                                                   \
                   : "memory");                                                                \
    return x;                                                                                  \
  }                                                                                            \
  template <bool Streams>                                                                      \
  WINGBEAT_DEVICE void write_behind(Real* at, Real x) {                                        \
    if (Streams)                                                                               \
      asm volatile("st.global.cs" type " [%0], %1;" ::"l"(at), held(x) : "memory");            \
    else                                                                                       \
      asm volatile("st.global" type " [%0], %1;" ::"l"(at), held(x) : "memory");               \
  }                                                                                            \
  template <bool Streams>                                                                      \
  WINGBEAT_DEVICE void write_pair_behind(Real* at, const Complex<Real>& x) {                   \
    if (Streams)                                                                               \
      asm volatile("st.global.cs.v2" type " [%0], {%1, %2};" ::"l"(at), held(x.re), held(x.im) \
                   : "memory");                                                                \
    else                                                                                       \
      write_pair(reinterpret_cast<Pair<Real>*>(at), x);                                        \
  }

WINGBEAT_ACCESSES(float, ".f32", "f")
WINGBEAT_ACCESSES(double, ".f64", "d")
#undef WINGBEAT_ACCESSES
#undef WINGBEAT_AHEAD

/// Asks L2 for a stretch of memory, whose start and length are multiples of 16.
WINGBEAT_DEVICE void prefetch([[maybe_unused]] const char* start, [[maybe_unused]] unsigned bytes) {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start), "r"(bytes));
#endif
}

/// The same address. The compiler computes it once, and cannot mix later offsets into its sum.
template <class Number>
WINGBEAT_DEVICE Number* anchored(Number* address) {
  asm("" : "+l"(address));
  return address;
}

/// For what no kernel writes, so that the read need not wait for earlier stores.
WINGBEAT_DEVICE Complex<float> read_constant(const Pair<float>* at) {
  Complex<float> x;
  asm("ld.global.nc.v2.f32 {%0, %1}, [%2];" : "=f"(x.re), "=f"(x.im) : "l"(at));
  return x;
}
WINGBEAT_DEVICE Complex<double> read_constant(const Pair<double>* at) {
  Complex<double> x;
  asm("ld.global.nc.v2.f64 {%0, %1}, [%2];" : "=d"(x.re), "=d"(x.im) : "l"(at));
  return x;
}

// Scalar accesses to device memory, which the compiler cannot merge with paired ones.
WINGBEAT_DEVICE float read_alone(const float* address) {
  float value;
  asm volatile("ld.f32 %0, [%1];" : "=f"(value) : "l"(address) : "memory");
  return value;
}
WINGBEAT_DEVICE double read_alone(const double* address) {
  double value;
  asm volatile("ld.f64 %0, [%1];" : "=d"(value) : "l"(address) : "memory");
  return value;
}
WINGBEAT_DEVICE void write_alone(float* address, float value) {
  asm volatile("st.f32 [%0], %1;" ::"l"(address), "f"(value) : "memory");
}
WINGBEAT_DEVICE void write_alone(double* address, double value) {
  asm volatile("st.f64 [%0], %1;" ::"l"(address), "d"(value) : "memory");
}

// ---- Counters on which blocks wait for each other ----

/// The counter's value, which no other caller gets.
WINGBEAT_DEVICE unsigned draw_ticket(unsigned* counter) { return atomicAdd(counter, 1U); }

/// Adds to a counter, once all that this block wrote before its last barrier can be seen.
WINGBEAT_DEVICE void publish(unsigned* counter, unsigned amount) {
  asm volatile("red.release.gpu.global.add.u32 [%0], %1;" ::"l"(counter), "r"(amount) : "memory");
}

/// Returns when a counter has reached `target`, and all that was published with it can be seen.
WINGBEAT_DEVICE void await(const unsigned* counter, unsigned target) {
  for (;; __nanosleep(100)) {
    unsigned seen;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
    if (seen >= target) return;
  }
}

// ---- For sizes that are known only at run time ----

/// The upper word of a product.
WINGBEAT_DEVICE unsigned multiply_high(unsigned a, unsigned b) { return __umulhi(a, b); }

/// `at + count * step`, in one instruction. The compiler would keep each product in two registers
/// for as long as a loop lasts.
WINGBEAT_DEVICE char* advance(char* at, int count, int step) {
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(at) : "r"(step), "r"(count));
  return at;
}

/// A barrier over a cluster, in a kernel that is compiled for GPUs with none too.
WINGBEAT_DEVICE void cluster_barrier() {
#if __CUDA_ARCH__ >= 900
  cluster_arrive();
  cluster_wait();
#endif
}

// ---- Floats of 16 bits ----

WINGBEAT_DEVICE float half_to_float(unsigned short bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}
WINGBEAT_DEVICE unsigned short float_to_half(float value) {
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}
/// From sm_80 on.
WINGBEAT_DEVICE unsigned short float_to_bfloat16(float value) {
  unsigned short bits;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}

}  // namespace wingbeat::kernel::detail
