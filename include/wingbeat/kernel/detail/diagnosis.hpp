#pragma once

#include "../description.hpp"

namespace wingbeat::kernel::detail {

/// Stops the compile with one sentence.
template <Fault F>
struct Diagnosis {
  static constexpr bool made = true;

  static_assert(F != Fault::no_size, "the description has no size; add one, such as size(1024)");
  static_assert(F != Fault::two_sizes,
                "the description has two sizes; keep one, or write size(rows, columns) for 2D");
  static_assert(F != Fault::two_kinds, "the description has two of c2c, r2c and c2r; keep one");
  static_assert(F != Fault::two_directions,
                "the description is both forward and inverse; keep one, and see Fft::Inverse");
  static_assert(F != Fault::two_precisions, "the description has two precisions; keep one");
  static_assert(F != Fault::two_scopes,
                "the description has two of thread, warp, block and cluster; keep one");
  static_assert(F != Fault::two_values,
                "the description gives two values for one option; keep one");
  static_assert(F != Fault::not_positive, "a size or a count is below 1; make it positive");
  static_assert(F != Fault::unknown_precision, "the precision must be __half, float or double");
  static_assert(F != Fault::unknown_architecture,
                "the architecture must be 75 or later, written as sm(90) for sm_90");
  static_assert(F != Fault::inverse_r2c, "r2c is always forward; its inverse is c2r");
  static_assert(F != Fault::forward_c2r, "c2r is always inverse; the forward transform is r2c");
  static_assert(F != Fault::cannot_pack,
                "packed needs r2c or c2r, one axis and an even size; use natural");
  static_assert(F != Fault::no_clusters,
                "clusters need sm(90) or later; use block, or a host Plan");
  static_assert(F != Fault::shared_cluster,
                "a cluster runs one transform; leave out transforms_per_block");
  static_assert(F != Fault::large_prime_axis,
                "in 2D and 3D no prime factor may pass 61 (43 in double); pad, or use a host Plan");
  static_assert(F != Fault::unfit_elements,
                "elements_per_thread must divide the size, hold each of its prime factors and be "
                "at most 64; change it, or leave it out");
  static_assert(F != Fault::too_few_elements,
                "elements_per_thread does not suit the threads that this scope has; raise it, or "
                "leave it out");
  static_assert(F != Fault::too_many_transforms,
                "this many transforms do not fit one block; lower transforms_per_block");
  static_assert(F != Fault::too_large_for_thread,
                "one thread transforms at most 64 points; use warp or block");
  static_assert(F != Fault::too_large_for_warp, "this size does not fit one warp; use block");
  static_assert(
      F != Fault::too_large_for_block,
      "this size does not fit one block on this architecture; use cluster, or a host Plan");
  static_assert(F != Fault::too_large_for_cluster,
                "this size does not fit a cluster on this architecture; use a host Plan");
};

}  // namespace wingbeat::kernel::detail
