#pragma once

// target_cuda.hpp's functions for a host build of a kernel. Whoever runs one, as the tests'
// emulator does, defines those that are only declared here.

#include "element.hpp"

namespace wingbeat::kernel::detail {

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
inline void init_mbarrier(void* /*mbarrier*/, unsigned /*expected_bytes*/) {}
template <class Real>
void send(void* local, int bytes, int rank, void* /*mbarrier*/, Complex<Real> value) {
  __builtin_memcpy(static_cast<char*>(cluster_address(local, rank)) + bytes, &value, sizeof value);
}
inline void await_mbarrier(void* /*mbarrier*/) {
  cluster_arrive();
  cluster_wait();
}
inline int forget_range(int value) { return value; }
unsigned block_size();
unsigned wavefront_lanes();
void warp_barrier();
inline void trap() { __builtin_trap(); }
template <class Number>
Number shuffle_xor(Number value, int mask);
unsigned uniform(unsigned value);

template <bool Streams, class Real>
Real read_ahead(const Real* at) {
  return *at;
}
template <bool Streams, class Real>
Complex<Real> read_pair_ahead(const Real* at) {
  return read_pair(reinterpret_cast<const Pair<Real>*>(at));
}
template <bool Streams, class Real>
void write_behind(Real* at, Real x) {
  *at = x;
}
template <bool Streams, class Real>
void write_pair_behind(Real* at, const Complex<Real>& x) {
  write_pair(reinterpret_cast<Pair<Real>*>(at), x);
}
/// It touches both ends, so that the emulator sees one that leaves its array.
inline void prefetch(const volatile char* start, unsigned bytes) {
  if ((reinterpret_cast<unsigned long long>(start) | bytes) % 16 != 0) trap();
  static_cast<void>(start[0] + start[bytes - 1]);
}
template <class Number>
Number* anchored(Number* address) {
  return address;
}
template <class Real>
Complex<Real> read_constant(const Pair<Real>* at) {
  return read_pair(at);
}
template <class Real>
Real read_alone(const Real* address) {
  return *address;
}
template <class Real>
void write_alone(Real* address, Real value) {
  *address = value;
}

inline unsigned draw_ticket(unsigned* counter) { return (*counter)++; }
inline void publish(unsigned* counter, unsigned amount) { *counter += amount; }
/// On the host, blocks run one after another, so that a wait would never end.
inline void await(const unsigned* counter, unsigned target) {
  if (*counter != target) __builtin_trap();
}

inline unsigned multiply_high(unsigned a, unsigned b) {
  return static_cast<unsigned>(static_cast<unsigned long long>(a) * b >> 32U);
}
inline char* advance(char* at, int count, int step) {
  return at + static_cast<long long>(count) * step;
}
inline void cluster_barrier() {
  cluster_arrive();
  cluster_wait();
}

}  // namespace wingbeat::kernel::detail
