#include "cuda/planner/port_text.hpp"

namespace wingbeat::cuda {

core::Geometry dense_geometry(Kind kind, int sign, Precision precision, Extent outer, Extent length,
                              Extent inner, Extent pitch) {
  using core::Storage;
  if (pitch == 0) pitch = kind == Kind::c2c ? length : core::half_spectrum(length);
  core::Geometry geometry{.kind = kind,
                          .precision = precision,
                          .sign = sign,
                          .axes = {},
                          .loops = {},
                          .input = kind == Kind::r2c ? Storage::real : Storage::interleaved,
                          .output = kind == Kind::c2r ? Storage::real : Storage::interleaved};
  if (length > 1 || kind != Kind::c2c) geometry.axes.push_back({length, inner, inner});
  if (outer > 1) {
    geometry.loops.push_back(
        {outer, (sign < 0 ? length : pitch) * inner, (sign < 0 ? pitch : length) * inner});
  }
  if (inner > 1) geometry.loops.push_back({inner, 1, 1});
  return geometry;
}

}  // namespace wingbeat::cuda
