#include "cuda/planner/r2r.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <span>

#include "core/real_scheme.hpp"
#include "core/roots.hpp"
#include "cuda/planner/cost.hpp"
#include "cuda/planner/demand.hpp"
#include "cuda/planner/designer.hpp"
#include "cuda/planner/route.hpp"

namespace wingbeat::cuda {
namespace {

using core::concat;
using core::Dimension;

/// A longer table of a DCT's factors would not stay in the cache, so those are computed.
constexpr Extent longest_tabled = 1 << 15;

/// The lines of a transform along the axes in [first, end).
struct Lines {
  Lines(const core::Geometry& geometry, std::size_t first, std::size_t end)
      : axis(geometry.axes[first]) {
    std::vector<Dimension> all = geometry.loops;
    for (std::size_t other = 0; other < geometry.axes.size(); ++other) {
      if (other < first || other >= end) all.push_back(geometry.axes[other]);
    }
    std::ranges::sort(all, {}, [](const Dimension& d) { return std::abs(d.output_stride); });
    for (const Dimension& d : all) {
      (std::abs(d.output_stride) < std::abs(axis.output_stride) ? inner : outer) *= d.size;
      if (!loops.empty() && d.input_stride == loops.back().size * loops.back().input_stride &&
          d.output_stride == loops.back().size * loops.back().output_stride) {
        loops.back().size *= d.size;
      } else {
        loops.push_back(d);
      }
    }
    if (loops.empty()) loops.emplace_back();
    loops.back().size = 1;
  }

  /// The last arguments of a port's template.
  std::string loops_text(bool output) const {
    std::string text;
    for (const Dimension& loop : loops)
      text += concat(", ", listed(loop.size, output ? loop.output_stride : loop.input_stride));
    return text + ">";
  }

  Dimension axis;
  /// Fastest first. The size of the last is left out, so that one kernel serves any batch.
  std::vector<Dimension> loops;
  /// The lines that are nearer together than the axis's own elements, and the sets of those.
  Extent inner = 1;
  Extent outer = 1;
};

bool is_tabled(const core::RealScheme& scheme) {
  return (scheme.type() == 2 || scheme.type() == 3) && scheme.length <= longest_tabled;
}

PortText r2r_port(const core::RealScheme& scheme, const Lines& lines, const PortText& array,
                  bool output) {
  const auto stride = output ? &Dimension::output_stride : &Dimension::input_stride;
  const bool halved = scheme.fft_kind == (output ? Kind::r2c : Kind::c2r);
  const std::string shape = listed(
      scheme.type(), scheme.is_sine(), scheme.kind == RealKind::hartley,
      scheme.fft_kind == Kind::c2r, scheme.orthogonalized, is_tabled(scheme), scheme.length,
      lines.axis.*stride, halved ? core::half_spectrum(scheme.fft_length) : scheme.fft_length,
      lines.inner, is_wide(lines.outer * lines.inner * std::max(scheme.length, scheme.fft_length)));
  PortText port{concat("R2r<", array.type, ", R2rShape{", shape, "}"),
                include_line("ports/r2r.hpp") + array.preamble, array.description};
  port.type += lines.loops_text(output);
  if (!output) {
    port.description = concat(core::real_kind_names[static_cast<std::size_t>(scheme.kind)],
                              array.description.empty() ? "" : ", ", array.description);
  }
  return port;
}

/// Appends exp(-i pi k / 2n) for k below `count`, but `first` for k = 0.
void append_factors(std::vector<std::byte>& table, Precision precision, Extent n, Extent count,
                    long double first = 1) {
  const core::UnitRoots<long double> roots(4 * n);
  const auto append = [&](const auto& value) {
    std::ranges::copy(std::as_bytes(std::span(&value, 1)), std::back_inserter(table));
  };
  for (Extent k = 0; k < count; ++k) {
    const std::complex<long double> factor = k == 0 ? first : roots(k);
    precision == Precision::f32 ? append(std::complex<float>(factor))
                                : append(std::complex<double>(factor));
  }
}

R2rPass one_axis(const core::Geometry& geometry, std::size_t axis, const PortText& input,
                 const PortText& output) {
  const Lines lines(geometry, axis, axis + 1);
  const core::RealScheme scheme(geometry.real_kinds[axis], lines.axis.size,
                                geometry.orthogonalized);
  R2rPass pass;
  pass.first_axis = axis;
  pass.fft = dense_geometry(scheme.fft_kind, scheme.fft_kind == Kind::c2r ? +1 : -1,
                            geometry.precision, lines.outer, scheme.fft_length, lines.inner);
  pass.load = r2r_port(scheme, lines, input, false);
  pass.store = r2r_port(scheme, lines, output, true);
  if (is_tabled(scheme))
    append_factors(pass.table, geometry.precision, scheme.length,
                   core::half_spectrum(scheme.length));
  return pass;
}

/// The best design in one block with the staging that `DctTile` needs.
std::optional<Design> design_dct_tile(const Job& job, Limits limits) {
  limits.blocks_per_cluster = 1;
  std::optional<Design> best;
  for (Design design : Designer(limits, job.precision).designs(job, 24)) {
    design.staged_input = false;
    design.staged_output = job.pass == Pass::forward;
    const Demand demand =
        demand_of(job, design, access_of(job, design, false), access_of(job, design, true));
    design.resident = resident_blocks(demand, design.tile.threads, limits);
    if (design.resident == 0) continue;
    design.seconds = predict_seconds(job, design, demand, limits);
    if (!best || design.seconds < best->seconds) best = design;
  }
  return best;
}

PortText dct_tile_port(const core::Geometry& geometry, std::span<const Dimension> axes,
                       const Lines& lines, const PortText& array, bool output, bool spectrum) {
  std::vector<Extent> lengths(max_axes, 1);
  std::vector<Extent> strides(max_axes, 0);
  for (std::size_t a = 0; a < axes.size(); ++a) {
    const Dimension& axis = axes[axes.size() - 1 - a];
    lengths[a] = axis.size;
    strides[a] = output ? axis.output_stride : axis.input_stride;
  }
  const bool wide = is_wide(std::max(core::footprint_of(geometry, output).span,
                                     lines.outer * lengths[0] * lengths[1] * lengths[2]));
  return {concat("DctTile<", array.type, ", DctTileShape{{", core::join(lengths, ", "), "}, {",
                 core::join(strides, ", "), "}, ", listed(spectrum, wide), "}",
                 lines.loops_text(output)),
          include_line("ports/dct_tile.hpp") + array.preamble,
          !spectrum ? array.description
                    : concat(output ? "dct2" : "dct3", array.description.empty() ? "" : ", ",
                             array.description)};
}

/// DCTs of type 2, or of type 3, along the fastest axes of the array, if together they fit a block.
std::optional<R2rPass> several_axes(const core::Geometry& geometry, std::size_t first,
                                    std::size_t end, const PortText& input, const PortText& output,
                                    const Limits& limits) {
  const RealKind kind = geometry.real_kinds[first];
  const auto axes = std::span(geometry.axes).subspan(first, end - first);
  const Lines lines(geometry, first, end);
  Extent points = 1;
  for (std::size_t a = first; a < end; ++a) {
    if (geometry.real_kinds[a] != kind) return std::nullopt;
    points *= geometry.axes[a].size;
  }
  const bool forward = kind == RealKind::dct2;
  if ((!forward && kind != RealKind::dct3) || lines.inner > 1 ||
      points > limits.shared_bytes_per_block)
    return std::nullopt;

  R2rPass pass;
  pass.first_axis = first;
  pass.fft = dense_geometry(forward ? Kind::r2c : Kind::c2r, forward ? -1 : +1, geometry.precision,
                            1, axes.back().size, 1);
  std::vector<Piece> pieces;
  Extent reals = 1;
  Extent bins = 1;
  pass.fft.axes.assign(axes.size(), {});
  const auto dense = [&](Extent size) {
    return Dimension{size, forward ? reals : bins, forward ? bins : reals};
  };
  const long double weight = geometry.orthogonalized ? std::sqrt(forward ? 0.5L : 2.0L) : 1;
  for (std::size_t a = axes.size(); a-- > 0;) {
    const Extent n = axes[a].size;
    pass.fft.axes[a] = dense(n);
    reals *= n;
    bins *= pieces.empty() ? core::half_spectrum(n) : n;
    pieces.push_back({a, n, 0});
    append_factors(pass.table, geometry.precision, n, n, weight);
  }
  if (lines.outer > 1) pass.fft.loops.push_back(dense(lines.outer));
  pass.job = cooley_tukey_route({pass.fft, {core::Buffer::input}, {core::Buffer::output}}, pieces)
                 .jobs.front();
  pass.design = design_dct_tile(pass.job, limits);
  if (!pass.design) return std::nullopt;
  pass.load = dct_tile_port(geometry, axes, lines, input, false, !forward);
  pass.store = dct_tile_port(geometry, axes, lines, output, true, forward);
  return pass;
}

}  // namespace

R2rPass plan_r2r_pass(const core::Geometry& geometry, std::size_t end, const PortText& input,
                      const PortText& output, const PortText& last_output, const Limits& limits) {
  std::optional<R2rPass> pass;
  for (std::size_t first = end - std::min<std::size_t>(end, max_axes); !pass; ++first) {
    const PortText& target = first == 0 ? last_output : output;
    pass = first + 1 == end ? one_axis(geometry, first, input, target)
                            : several_axes(geometry, first, end, input, target, limits);
  }
  if (pass->first_axis == 0) pass->fft.scale = pass->job.scale = geometry.scale;
  return std::move(*pass);
}

}  // namespace wingbeat::cuda
