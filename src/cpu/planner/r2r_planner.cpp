#include <algorithm>
#include <cstdlib>
#include <utility>

#include "cpu/planner/planner.hpp"
#include "cpu/steps/r2r.hpp"

namespace wingbeat::cpu {
namespace {

/// The loops of the pass along one axis, fastest last.
Sweep sweep_of(std::vector<Loop> loops, const std::vector<Loop>& axes, std::size_t axis) {
  for (std::size_t other = 0; other < axes.size(); ++other) {
    if (other != axis) loops.push_back(axes[other]);
  }
  Sweep sweep{merged(std::move(loops)), {}, {}};
  if (sweep.outer.empty()) return sweep;
  sweep.inner = sweep.outer.back();
  sweep.outer.pop_back();
  return sweep;
}

/// Rows go as many as fit the first-level cache. Columns go by whole cache lines, for which the
/// second level may have to do.
void choose_group(R2rPass& pass, bool narrow_tiles) {
  const auto size = static_cast<Index>(core::real_bytes(pass.precision));
  const Loop& inner = pass.sweep.inner;
  const Index line_bytes =
      2 * pass.scheme.fft_length * size * (pass.scheme.fft_kind == Kind::c2c ? 2 : 1);
  const Extent lanes = cache_line / size;
  Extent most = caches().l1 / 2 / line_bytes;
  pass.columns = inner.in == size && inner.out == size && inner.size > 1 && !narrow_tiles &&
                 2 * line_bytes <= caches().l3;
  if (pass.columns) {
    most = std::max(most, std::clamp<Extent>(caches().l2 / 2 / line_bytes, lanes, 4 * lanes));
    most = std::min<Extent>(most, caches().l3 / line_bytes);
  }
  if (most >= lanes) most -= most % lanes;
  most = std::max<Extent>(most, 1);
  const Extent even_share = core::ceil_div(inner.size, core::ceil_div(inner.size, most));
  pass.group = std::min({core::round_up(even_share, most >= lanes ? lanes : 1), most, inner.size});
}

}  // namespace

StepPointer plan_r2r(const core::Geometry& geometry, const Resources& resources, Choices& choices) {
  std::vector<Loop> axes = in_bytes(geometry, geometry.axes);
  std::vector<Loop> loops = in_bytes(geometry, geometry.loops);
  StepPointer steps;
  for (std::size_t axis = geometry.axes.size(); axis-- > 0;) {
    R2rPass pass{
        .scheme = {geometry.real_kinds[axis], geometry.axes[axis].size, geometry.orthogonalized},
        .precision = geometry.precision,
        .scale = axis == 0 ? geometry.scale : 1,
        .axis = axes[axis],
        .sweep = sweep_of(loops, axes, axis)};
    choose_group(pass, resources.narrow_tiles);

    // The threads share out the tiles, or else the FFT of the only one.
    const Extent tiles =
        core::ceil_div(pass.sweep.inner.size, pass.group) * volume(pass.sweep.outer);
    pass.sweep.team = resources.team;
    pass.sweep.team.threads = static_cast<int>(std::min<Extent>(resources.team.threads, tiles));
    Resources inner = resources;
    if (tiles > 1) inner.team.threads = 1;
    StepPointer step = sweep_short_dct(pass);
    if (!step) step = sweep_r2r(pass, plan_steps(pass.fft_geometry(), inner, choices));
    steps =
        steps ? chain(std::move(steps), std::move(step), core::Buffer::output) : std::move(step);
    // All passes but the first work in place.
    for (Loop& each : axes) each.in = each.out;
    for (Loop& each : loops) each.in = each.out;
  }
  return steps;
}

}  // namespace wingbeat::cpu
