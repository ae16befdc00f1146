#pragma once

#include "cpu/kernels/table.hpp"

namespace wingbeat::cpu::WINGBEAT_TARGET {

// One for each source of this folder.
void add_passes(Kernels& f32, Kernels& f64);
void add_lane_passes(Kernels& f64);
void add_split_passes(Kernels& f32, Kernels& f64);
void add_shorts(Kernels& f32, Kernels& f64);
void add_rows(Kernels& f32, Kernels& f64);
void add_direct(Kernels& f32, Kernels& f64);
void add_load_store(Kernels& f32, Kernels& f64);
void add_real_steps(Kernels& f32, Kernels& f64);
void add_products(Kernels& f32, Kernels& f64);
void add_sixteen_bits(Kernels& f32);

}  // namespace wingbeat::cpu::WINGBEAT_TARGET
