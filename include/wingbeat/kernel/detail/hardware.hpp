#pragma once

#include "complex.hpp"

// The instructions for which CUDA C++ has no built-in function that needs no header. A host build
// of a kernel, as in the tests' emulator, defines the functions that are only declared here.

namespace wingbeat::kernel::detail {

#if defined(__CUDACC__)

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

/// Lets the next kernel start launching, and waits until the one before has ended.
WINGBEAT_DEVICE void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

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

// A mailbox is 8 bytes of a block's shared memory that count what its cluster sends to it. Unlike a
// barrier over the cluster, it waits for neither the other blocks nor a fence.

/// One thread calls this, before a barrier over the cluster.
WINGBEAT_DEVICE void open_mailbox(void* mailbox, unsigned expected_bytes) {
  asm volatile(
      "mbarrier.init.shared::cta.b64 [%0], 1;\n"
      "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;\n"
      "fence.mbarrier_init.release.cluster;" ::"r"(shared_address(mailbox)),
      "r"(expected_bytes)
      : "memory");
}

/// Writes to the place in block `rank` that is `bytes` past where `local` is in this one.
WINGBEAT_DEVICE void send(void* local, int bytes, int rank, void* mailbox, Complex<float> value) {
  asm volatile(
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.f32 [%0], {%1, %2}, [%3];" ::
          "r"(remote_address(local, rank) + bytes),
      "f"(value.re), "f"(value.im), "r"(remote_address(mailbox, rank))
      : "memory");
}
WINGBEAT_DEVICE void send(void* local, int bytes, int rank, void* mailbox, Complex<double> value) {
  asm volatile(
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.f64 [%0], {%1, %2}, [%3];" ::
          "r"(remote_address(local, rank) + bytes),
      "d"(value.re), "d"(value.im), "r"(remote_address(mailbox, rank))
      : "memory");
}

/// Every thread of the cluster calls this once it has sent its part.
WINGBEAT_DEVICE void await_mailbox(void* mailbox) {
  unsigned full = 0;
  while (full == 0) {
    asm volatile(
        "{.reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; selp.u32 %0, 1, 0, p;}"
        : "=r"(full)
        : "r"(shared_address(mailbox))
        : "memory");
  }
}

#else

char* shared_memory();
void block_barrier();
unsigned block_index();
unsigned thread_number();
int cluster_rank();
void cluster_arrive();
void cluster_arrive_relaxed();
void cluster_wait();
void* cluster_address(void* local, int rank);

template <unsigned Threads>
unsigned thread_index() {
  return thread_number();
}
inline unsigned disguise(unsigned value) { return value; }
inline void follow_previous_kernel() {}
inline void open_mailbox(void* /*mailbox*/, unsigned /*expected_bytes*/) {}
template <class Real>
void send(void* local, int bytes, int rank, void* /*mailbox*/, Complex<Real> value) {
  __builtin_memcpy(static_cast<char*>(cluster_address(local, rank)) + bytes, &value, sizeof value);
}
inline void await_mailbox(void* /*mailbox*/) {
  cluster_arrive();
  cluster_wait();
}

#endif

}  // namespace wingbeat::kernel::detail
