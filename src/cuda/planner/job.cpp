#include "cuda/planner/job.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <utility>

namespace wingbeat::cuda {
namespace {

Extent loop_stride(const Job& job, const Loop& loop, bool on_output) {
  const Extent own = loop.weights[on_output ? output_offset : input_offset];
  if (!job.is_partial(on_output)) return own;
  return own + loop.weights[axis_position] * job.stride(0, on_output);
}

/// Whether some loop has nearer neighbours on the input than the tile's own axes have.
bool input_runs_across_lines(const Job& job) {
  Extent nearest = std::numeric_limits<Extent>::max();
  for (const JobAxis& axis : job.axes) {
    if (axis.length > 1) nearest = std::min(nearest, std::abs(axis.input_stride));
  }
  if (job.is_partial(false)) nearest *= job.whole.weight;
  return std::ranges::any_of(job.loops, [&](const Loop& loop) {
    const Extent stride = std::abs(loop_stride(job, loop, false));
    return stride > 0 && stride < nearest;
  });
}

bool continues(const Loop& inner, const Loop& outer) {
  for (int form = 0; form < form_count; ++form) {
    if (outer.weights[form] != inner.weights[form] * inner.size) return false;
  }
  return true;
}

}  // namespace

Extent Job::lines() const {
  Extent product = 1;
  for (const Loop& loop : loops) product *= loop.size;
  return product;
}

Extent Job::line_stride(bool on_output) const {
  return loops.empty() ? 0 : loop_stride(*this, loops.front(), on_output);
}

bool Job::is_partial(bool on_output) const {
  return side(on_output).op != Operator::none && whole.weight > 1;
}

int Job::stored(std::size_t axis, bool on_output) const {
  const int length = axes[axis].length;
  if (axis > 0 || side(on_output).op == Operator::none) return length;
  const Extent count = on_output ? whole.outputs : whole.inputs;
  return static_cast<int>((count + whole.weight - 1) / whole.weight);
}

int Job::element_bytes(bool on_output) const {
  return static_cast<int>(side(on_output).format == Format::interleaved
                              ? core::complex_bytes(precision)
                              : core::real_bytes(precision));
}

double Job::traffic(bool on_output) const {
  if (side(on_output).op == Operator::chirp_filter) return 0;
  auto elements = static_cast<double>(lines());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    // Every value of the last trip of a long real transform is one of the bins that are kept.
    const bool mirrored = is_partial(on_output) && side(on_output).op == Operator::half_spectrum;
    elements *= mirrored ? axes[axis].length : stored(axis, on_output);
  }
  return elements * element_bytes(on_output) * (side(on_output).format == Format::split ? 2 : 1);
}

void order_loops(Job& job, const Loop& outermost) {
  std::erase_if(job.loops, [](const Loop& loop) { return loop.size == 1; });
  const bool on_output = !input_runs_across_lines(job);
  std::ranges::stable_sort(job.loops, {}, [&](const Loop& loop) {
    const Extent stride = std::abs(loop_stride(job, loop, on_output));
    return stride == 0 ? std::numeric_limits<Extent>::max() : stride;
  });
  if (outermost.size > 1) job.loops.push_back(outermost);

  std::size_t count = 0;
  for (const Loop& loop : job.loops) {
    if (count > 0 && continues(job.loops[count - 1], loop)) {
      job.loops[count - 1].size *= loop.size;
    } else {
      job.loops[count++] = loop;
    }
  }
  job.loops.resize(count);
}

Job transposed(Job job) {
  job.pass = Pass::backward;
  std::swap(job.input, job.output);
  std::swap(job.whole.inputs, job.whole.outputs);
  for (JobAxis& axis : job.axes) std::swap(axis.input_stride, axis.output_stride);
  for (Loop& loop : job.loops) std::swap(loop.weights[input_offset], loop.weights[output_offset]);
  return job;
}

Format format_of(core::Storage storage) {
  if (storage == core::Storage::real) return Format::real;
  return storage == core::Storage::split ? Format::split : Format::interleaved;
}

}  // namespace wingbeat::cuda
