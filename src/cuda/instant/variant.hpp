#pragma once

#include <string>

#include <wingbeat/types.hpp>

#include "cuda/kernels/instant_script.hpp"

namespace wingbeat::cuda::instant {

/// One of the fixed set of instant kernels. `wingbeat warm --instant` has a problem for each.
struct Variant {
  Precision precision = Precision::f32;
  Pass pass = Pass::forward;
  /// It has the wide radices. No convolution has.
  bool wide = false;

  /// The threads whose registers fill a multiprocessor, and so the most in a block.
  int most_threads() const;
  std::string text() const;
};

}  // namespace wingbeat::cuda::instant
