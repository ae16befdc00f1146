#include "cpu/kernels/table.hpp"

#include "cpu/kernels/families.hpp"
#include "cpu/kernels/vector.hpp"

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || __FINITE_MATH_ONLY__
#error "Wingbeat's accuracy needs IEEE arithmetic; compile it without -ffast-math"
#endif

namespace wingbeat::cpu::WINGBEAT_TARGET {
namespace {

template <class T>
void describe(Kernels& kernels) {
  kernels.name = WINGBEAT_TARGET_NAME;
  kernels.lanes = full_lanes<T>;
  kernels.registers = register_count;
  kernels.complex_bytes = complex_size<T>;
  kernels.vector_bytes = register_bytes;
}

}  // namespace

void fill(Kernels& f32, Kernels& f64) {
  describe<float>(f32);
  describe<double>(f64);
  add_passes(f32, f64);
  add_lane_passes(f64);
  add_split_passes(f32, f64);
  add_shorts(f32, f64);
  add_rows(f32, f64);
  add_direct(f32, f64);
  add_load_store(f32, f64);
  add_real_steps(f32, f64);
  add_products(f32, f64);
  add_sixteen_bits(f32);
}

}  // namespace wingbeat::cpu::WINGBEAT_TARGET
