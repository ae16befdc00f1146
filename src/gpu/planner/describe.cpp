#include "gpu/planner/describe.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "core/factor.hpp"
#include "core/text.hpp"
#include "gpu/planner/operators/operator_text.hpp"

namespace wingbeat::gpu {
namespace {

using core::concat;

std::string work_of(const TripProblem& trip) {
  std::vector<int> lengths;
  for (const TripAxis& axis : trip.axes) lengths.insert(lengths.begin(), axis.length);
  const char* kind = trip.pass == Pass::convolve   ? "convolution"
                     : !trip.real                  ? "c2c"
                     : trip.pass == Pass::backward ? "c2r"
                                                   : "r2c";
  const Extent lines = trip.lines();
  return concat(kind, " of ", core::join(lengths, "x"), " on ", lines,
                lines == 1 ? " line" : " lines");
}

std::string method_of(const TripProblem& trip, const KernelConfig& config) {
  const kernel::detail::Tile& tile = config.tile;
  std::vector<int> radices;
  radices.reserve(kernel::detail::max_stages);
  for (int s = 0; s < tile.stages; ++s) radices.push_back(tile.digits[s].radix);
  std::string text;
  if (config.method != Method::direct) {
    text = concat(config.method == Method::rader ? "Rader" : "Bluestein", " in ", tile.length(0),
                  ", ");
  }
  text += concat(tile.stages == 1 ? "radix " : "radices ", core::join(radices, " "), "; ",
                 tile.lines(), tile.lines() == 1 ? " line" : " lines", " in a ",
                 tile.blocks > 1 ? concat("cluster of ", tile.blocks, " blocks") : "block", " of ",
                 tile.threads, " threads");

  std::vector<std::string> extras;
  if (trip.right_angle) {
    extras.emplace_back("right-angle twiddles");
  } else if (std::ranges::any_of(trip.axes,
                                 [](const TripAxis& axis) { return axis.carried > 1; })) {
    extras.emplace_back("twiddles between trips");
  }
  if (trip.input.embedding == Embedding::chirp || trip.output.embedding == Embedding::chirp)
    extras.emplace_back("chirp");
  for (const TripSide* side : {&trip.input, &trip.output}) {
    if (side->op && !side->op->description.empty()) extras.push_back(side->op->description);
  }
  if (config.staged_input) extras.emplace_back("staged load");
  if (config.staged_output) extras.emplace_back("staged store");
  if (config.prefetches && !trip.input.op) extras.emplace_back("prefetch");
  if (trip.scale != 1) extras.emplace_back("scale");
  return extras.empty() ? text : concat(text, "; ", core::join(extras, ", "));
}

}  // namespace

core::Trip describe(const Decomposition& decomposition, const TripProblem& trip,
                    const KernelConfig& config) {
  const double repeats =
      static_cast<double>(decomposition.items) / static_cast<double>(decomposition.chunk);
  const Extent chunks = core::ceil_div(decomposition.items, decomposition.chunk);
  const auto bytes = [&](bool on_output) {
    return static_cast<std::size_t>(trip.traffic(on_output) * repeats);
  };
  return {trip.input.place.buffer,
          trip.output.place.buffer,
          work_of(trip) + (chunks > 1 ? concat(", for each of ", chunks, " chunks") : ""),
          method_of(trip, config),
          bytes(false),
          bytes(true)};
}

}  // namespace wingbeat::gpu
