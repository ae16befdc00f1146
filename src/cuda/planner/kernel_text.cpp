#include <cstddef>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "cuda/planner/blueprint.hpp"
#include "cuda/planner/port_text.hpp"

// Prints a `Trip` as its own initialiser, member by member in the order of the declarations.

namespace wingbeat::cuda {
namespace {

namespace wk = kernel::detail;

std::string print(long long number) { return std::to_string(number); }
std::string print(int number) { return std::to_string(number); }
std::string print(unsigned number) { return std::to_string(number); }
std::string print(bool value) { return value ? "true" : "false"; }
std::string print(Pass pass) { return core::concat("Pass(", static_cast<int>(pass), ")"); }
std::string print(Format format) { return core::concat("Format(", static_cast<int>(format), ")"); }
std::string print(Operator op) { return core::concat("Operator(", static_cast<int>(op), ")"); }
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

std::string print(const Side& side) {
  return braces(side.format, side.op, side.strides, side.staged, side.sizes, side.order,
                side.pitches, side.streams);
}

std::string print(const Whole& whole) {
  return braces(whole.length, whole.sign, whole.inputs, whole.outputs, whole.padded, whole.weight,
                whole.first_piece);
}

std::string print(const Trip& trip) {
  const auto line = [](const auto& part) { return core::concat("\n      ", print(part)); };
  return braces(line(trip.tile), line(trip.pass), trip.sign, line(trip.input), line(trip.output),
                line(trip.whole), trip.scaled, trip.tabled, trip.wide, trip.origin_offset,
                trip.loop_count,
                line(print(trip.loops, static_cast<std::size_t>(trip.loop_count))));
}

std::string preamble(const char* header) {
  return include_line(header) + "using namespace wingbeat::cuda;\n";
}

std::string entry(const Blueprint& blueprint, const char* parameter, const std::string& body) {
  return entry_text(blueprint.trip.tile.threads, blueprint.resident, parameter, body);
}

}  // namespace

std::string spec_text(const char* name, const Blueprint& blueprint) {
  const auto& [load, store] = blueprint.ports;
  return core::concat(load ? load->preamble : "", store ? store->preamble : "", "struct ", name,
                      " {\n  using Real = ", real_name(blueprint.precision),
                      ";\n  using Load = ", load ? load->type : "Port",
                      ";\n  using Store = ", store ? store->type : "Port",
                      ";\n  static constexpr Trip trip = ", print(blueprint.trip),
                      ";\n  static constexpr wk::Tile tile = trip.tile;\n};\n");
}

std::string entry_text(int threads, int resident, const char* parameter, const std::string& body) {
  return core::concat("extern \"C\" __global__ void __launch_bounds__(", threads, ", ", resident,
                      ")\ntrip(const __grid_constant__ ", parameter,
                      " arguments) {\n  wk::follow_previous_kernel();\n  ", body, ";\n}\n");
}

std::string kernel_text(const Blueprint& blueprint) {
  return preamble("run_trip.hpp") + spec_text("Spec", blueprint) +
         entry(blueprint, "TripArguments",
               core::concat("TripTile<Spec>(arguments, wk::block_index() / ",
                            blueprint.trip.tile.blocks, ").run()"));
}

std::string relay_text(const Blueprint& first, Extent first_lines, const Blueprint& second,
                       Extent second_lines) {
  return preamble("run_relay.hpp") + spec_text("First", first) + spec_text("Second", second) +
         entry(first, "RelayArguments",
               core::concat("run_relay<First, ", first_lines, ", Second, ", second_lines,
                            ">(arguments)"));
}

}  // namespace wingbeat::cuda
