#include "gpu/planner/configure/kernel_text.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "gpu/planner/operators/operator_text.hpp"

// `TripConstants` is printed as its own initialiser, member by member in the order of the
// declarations.

namespace wingbeat::gpu {
namespace {

namespace wk = kernel::detail;

std::string print(long long number) { return std::to_string(number); }
std::string print(int number) { return std::to_string(number); }
std::string print(unsigned number) { return std::to_string(number); }
std::string print(bool value) { return value ? "true" : "false"; }
std::string print(Pass pass) { return core::concat("Pass(", static_cast<int>(pass), ")"); }
std::string print(Format format) { return core::concat("Format(", static_cast<int>(format), ")"); }
std::string print(Embedding embedding) {
  return core::concat("Embedding(", static_cast<int>(embedding), ")");
}
std::string print(const std::string& printed) { return printed; }
std::string print(const wk::Digit& digit);
std::string print(const Loop& loop);

std::string list(const std::vector<std::string>& items) {
  return core::concat("{", core::join(items, ", "), "}");
}

template <class Item, std::size_t Size>
std::string print(const Item (&items)[Size], std::size_t count = Size) {
  std::vector<std::string> printed(count);
  for (std::size_t i = 0; i < count; ++i) printed[i] = print(items[i]);
  return list(printed);
}

template <class... Members>
std::string braces(const Members&... members) {
  return list({print(members)...});
}

std::string print(const wk::Digit& digit) {
  return braces(digit.radix, digit.axis, digit.pitch, digit.walk);
}

std::string print(const Loop& loop) { return braces(loop.size, loop.weights); }

std::string print(const wk::Tile& tile) {
  return braces(tile.stages, tile.digits, tile.threads, tile.blocks, tile.real, tile.carried);
}

std::string print(const SideLayout& side) {
  return braces(side.format, side.embedding, side.strides, side.staged, side.sizes, side.order,
                side.pitches, side.streams);
}

std::string print(const FullAxis& axis) {
  return braces(axis.length, axis.sign, axis.inputs, axis.outputs, axis.padded, axis.weight,
                axis.first_factor);
}

std::string print(const TripConstants& trip) {
  const auto line = [](const auto& part) { return core::concat("\n      ", print(part)); };
  return braces(line(trip.tile), line(trip.pass), trip.sign, line(trip.input), line(trip.output),
                line(trip.full_axis), trip.scaled, trip.halvings, trip.tabled, trip.wide,
                trip.origin_offset, trip.right_angle, trip.loop_count,
                line(print(trip.loops, static_cast<std::size_t>(trip.loop_count))));
}

}  // namespace

std::string spec_text(const char* name, const KernelLayout& layout) {
  const auto& [load, store] = layout.operators;
  return core::concat(load ? load->preamble : "", store ? store->preamble : "", "struct ", name,
                      " {\n  using Real = ", real_name(layout.precision),
                      ";\n  using Load = ", load ? load->type : "Operator",
                      ";\n  using Store = ", store ? store->type : "Operator",
                      ";\n  static constexpr TripConstants trip = ", print(layout.constants),
                      ";\n  static constexpr wk::Tile tile = trip.tile;\n};\n");
}

KernelSource kernel_source(const KernelEntry& entry) {
  return {core::concat("#include \"wingbeat/kernel/detail/target.hpp\"\n",
                       "namespace wingbeat::gpu {}\nusing namespace wingbeat::gpu;\n",
                       entry.preamble, "extern \"C\" __global__ void __launch_bounds__(",
                       entry.threads, entry.resident > 0 ? core::concat(", ", entry.resident) : "",
                       ")\ntrip(const __grid_constant__ ", entry.parameter, " arguments) {\n",
                       "  wingbeat::kernel::detail::follow_previous_kernel();\n  ", entry.call,
                       ";\n}\n"),
          entry.shared_bytes};
}

KernelSource trip_source(const KernelLayout& layout) {
  const wk::Tile& tile = layout.constants.tile;
  return kernel_source({include_line("run_trip.hpp") + spec_text("Spec", layout), "TripArguments",
                        "run_trip<Spec>(arguments)", tile.threads, layout.resident,
                        layout.shared_bytes});
}

KernelSource fused_source(KernelLayout first, Extent first_lines, KernelLayout second,
                          Extent second_lines, int steps, bool ring) {
  // Only what passes from one trip to the other should stay in L2.
  first.constants.input.streams = second.constants.output.streams = true;
  constexpr int ticket_bytes = sizeof(unsigned);
  return kernel_source(
      {include_line("run_fused.hpp") + spec_text("First", first) + spec_text("Second", second),
       "FusedArguments",
       core::concat("run_fused<First, ", first_lines, ", Second, ", second_lines, ", ", steps, ", ",
                    print(ring), ">(arguments)"),
       first.constants.tile.threads, first.resident,
       std::max({first.shared_bytes, second.shared_bytes, ticket_bytes})});
}

}  // namespace wingbeat::gpu
