#include "cuda/planner/describe.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "core/factor.hpp"
#include "core/text.hpp"
#include "cuda/planner/port_text.hpp"

namespace wingbeat::cuda {
namespace {

using core::concat;

std::string work_of(const Job& job) {
  std::vector<int> lengths;
  for (const JobAxis& axis : job.axes) lengths.insert(lengths.begin(), axis.length);
  const char* kind = job.pass == Pass::convolve   ? "convolution"
                     : !job.real                  ? "c2c"
                     : job.pass == Pass::backward ? "c2r"
                                                  : "r2c";
  const Extent lines = job.lines();
  return concat(kind, " of ", core::join(lengths, "x"), " on ", lines,
                lines == 1 ? " line" : " lines");
}

std::string method_of(const Job& job, const Design& design) {
  const kernel::detail::Tile& tile = design.tile;
  std::vector<int> radices;
  radices.reserve(kernel::detail::max_stages);
  for (int s = 0; s < tile.stages; ++s) radices.push_back(tile.digits[s].radix);
  std::string text;
  if (design.method != Method::direct) {
    text = concat(design.method == Method::rader ? "Rader" : "Bluestein", " in ", tile.length(0),
                  ", ");
  }
  text += concat(tile.stages == 1 ? "radix " : "radices ", core::join(radices, " "), "; ",
                 tile.lines(), tile.lines() == 1 ? " line" : " lines", " in a ",
                 tile.blocks > 1 ? concat("cluster of ", tile.blocks, " blocks") : "block", " of ",
                 tile.threads, " threads");

  std::vector<std::string> extras;
  if (std::ranges::any_of(job.axes, [](const JobAxis& axis) { return axis.carried > 1; })) {
    extras.emplace_back("twiddles between trips");
  }
  if (job.input.op == Operator::chirp || job.output.op == Operator::chirp)
    extras.emplace_back("chirp");
  for (const JobSide* side : {&job.input, &job.output}) {
    if (side->port && !side->port->description.empty()) extras.push_back(side->port->description);
  }
  if (design.staged_input) extras.emplace_back("staged load");
  if (design.staged_output) extras.emplace_back("staged store");
  if (job.scale != 1) extras.emplace_back("scale");
  return extras.empty() ? text : concat(text, "; ", core::join(extras, ", "));
}

}  // namespace

core::Trip describe(const Route& route, const Job& job, const Design& design) {
  return describe(route, job, method_of(job, design));
}

core::Trip describe(const Route& route, const Job& job, const std::string& method) {
  const double repeats = static_cast<double>(route.items) / static_cast<double>(route.chunk);
  const Extent chunks = core::ceil_div(route.items, route.chunk);
  return {job.input.place.buffer,
          job.output.place.buffer,
          work_of(job) + (chunks > 1 ? concat(", for each of ", chunks, " chunks") : ""),
          method,
          static_cast<std::size_t>(job.traffic(false) * repeats),
          static_cast<std::size_t>(job.traffic(true) * repeats)};
}

}  // namespace wingbeat::cuda
