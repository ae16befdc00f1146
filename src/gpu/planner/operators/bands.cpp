#include "gpu/planner/operators/bands.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

namespace wingbeat::gpu {
namespace {

using core::Dimension;

/// Gives one side the strides of a dense array with its dimensions in the same order, and returns
/// the operator that stands for it.
OperatorText band_operator(core::Geometry& geometry, bool output, const OperatorText& array) {
  const auto stride = output ? &Dimension::output_stride : &Dimension::input_stride;
  const core::Band band = core::band_of(geometry, output, 0);
  Dimension& axis = geometry.axes.front();
  std::vector<Dimension*> loops;
  loops.reserve(geometry.loops.size());
  for (Dimension& loop : geometry.loops) loops.push_back(&loop);
  std::ranges::stable_sort(loops, {}, [&](const Dimension* d) { return std::abs(d->*stride); });

  GeneralOperator op{GeneralOperator::Kind::band};
  Extent inner = 1;
  Extent lines = 1;
  for (Dimension* loop : loops) {
    const int last = op.loop_count - 1;
    if (last >= 0 && loop->*stride == op.loop_sizes[last] * op.loop_strides[last]) {
      op.loop_sizes[last] *= loop->size;
    } else {
      op.loop_sizes[op.loop_count] = loop->size;
      op.loop_strides[op.loop_count++] = loop->*stride;
    }
    const bool is_inner = std::abs(loop->*stride) < std::abs(axis.*stride);
    loop->*stride = std::exchange(lines, lines * loop->size) * (is_inner ? 1 : band.size);
    if (is_inner) inner = lines;
  }
  // Without the size of the last loop, one kernel serves any batch.
  op.loop_count = std::max(op.loop_count, 1);
  op.loop_sizes[op.loop_count - 1] = 1;
  op.band = {band.size,
             band.low,
             band.high,
             band.place_of(0),
             band.high > 0 ? band.place_of(band.size - band.high) : 0,
             band.paired,
             std::exchange(axis.*stride, inner),
             inner,
             is_wide(lines * band.size)};
  const char* what = band.held() < band.size ? (output ? "crop" : "pad")
                     : band.paired > 0       ? "adjoint's weights"
                                             : (output ? "centred store" : "centred load");
  OperatorText made = operator_over(
      array, op, core::concat(what, array.description.empty() ? "" : ", ", array.description));
  made.held = static_cast<double>(band.held()) / static_cast<double>(band.size);
  return made;
}

}  // namespace

void move_bands_to_operators(core::Geometry& geometry, Operators& operators) {
  for (const bool output : {false, true}) {
    std::optional<OperatorText>& op = output ? operators.store : operators.load;
    core::Storage& storage = output ? geometry.output : geometry.input;
    std::vector<core::Band>& bands = output ? geometry.output_bands : geometry.input_bands;
    const bool widens = geometry.kind == Kind::c2c && storage == core::Storage::real;
    if (bands.empty() && !widens) continue;
    if (!op) op = array_operator(geometry.precision, storage);
    if (!bands.empty()) op = band_operator(geometry, output, *op);
    op->is_virtual = true;
    bands.clear();
    if (widens) storage = core::Storage::interleaved;
  }
}

}  // namespace wingbeat::gpu
