#include <algorithm>

#include "cli/arguments/flags.hpp"
#include "cli/report/console.hpp"
#include "cli/report/json.hpp"

namespace wingbeat::cli {
namespace {

/// The library gives its reason for a missing GPU when one is planned for.
std::string why_missing(Device device) {
  try {
    const Plan plan(Problem::c2c<float>({2}), {.device = device});
  } catch (const Error& error) {
    return formats::printable(error.what());
  }
  return {};
}

void run_devices(const Arguments& arguments) {
  const auto all = devices();
  std::string out;
  Json list = Json::array();
  for (const DeviceInfo& info : all) {
    const bool is_cpu = info.device == Device::cpu();
    out += text("{:<8} {}: {}, {}, {}\n", info.device.to_string(), formats::printable(info.name),
                info.architecture,
                formats::count_text(info.processors, is_cpu ? "core" : "multiprocessor"),
                formats::bytes_text(static_cast<double>(info.memory_bytes)));
    list.push(Json::object({{"device", info.device.to_string()},
                            {"name", info.name},
                            {"architecture", info.architecture},
                            {"processors", info.processors},
                            {"memory_bytes", static_cast<Extent>(info.memory_bytes)}}));
  }
  const auto has = [&](const char* type) {
    return std::ranges::any_of(
        all, [&](const DeviceInfo& info) { return info.device.to_string().starts_with(type); });
  };
  std::string reason;
  for (const char* type : {"cuda", "hip", "opencl"}) {
    if (has("cuda") || has("hip") || has(type)) continue;
    const std::string why = why_missing(Device::parse(type));
    out += text("{:<8} none: {}\n", type, why);
    reason += (reason.empty() ? "" : "\n") + why;
  }
  const Json json = Json::object({{"devices", list}, {"no_gpu", Json::unless_empty(reason)}});
  print(arguments.has(flag::json) ? json.dump() : out);
}

}  // namespace

Command devices_command() {
  return {.name = "devices",
          .summary = "The CPU and the GPUs that can be used",
          .operands = "",
          .details = "Each line starts with the name for --device. With no GPU, it says why.",
          .groups = {{"Flags", {&flag::json}}},
          .examples = {{"wingbeat devices", "List them."}},
          .run = run_devices};
}

}  // namespace wingbeat::cli
