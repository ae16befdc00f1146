#pragma once

#include "wingbeat/kernel/detail/element.hpp"

// The ways in which a trip touches device memory. What `Streams` is touched once, and so is the
// first to leave L2.

namespace wingbeat::kernel::detail {

#if defined(__CUDACC__)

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

#else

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
inline void publish(unsigned* counter, unsigned amount) { *counter += amount; }
/// On the host, blocks run one after another, so that a wait would never end.
inline void await(const unsigned* counter, unsigned target) {
  if (*counter != target) __builtin_trap();
}

#endif

}  // namespace wingbeat::kernel::detail
