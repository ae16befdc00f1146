// What belongs to the whole process: its devices, the plan cache and wisdom.

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include <string>
#include <utility>
#include <vector>

#include <wingbeat/cache.hpp>
#include <wingbeat/device.hpp>
#include <wingbeat/wisdom.hpp>

#include "bindings.hpp"
#include "system/cores.hpp"

namespace wingbeat::python {
namespace {

std::pair<std::size_t, std::size_t> counts_of(const WisdomReport& report) {
  return {report.loaded, report.ignored};
}

nb::list list_devices() {
  std::vector<DeviceInfo> found;
  {
    const WithoutGil released;
    found = devices();
  }
  nb::list rows;
  for (const DeviceInfo& info : found) {
    rows.append(nb::make_tuple(info.device.to_string(), info.name, info.architecture,
                               info.processors, info.memory_bytes));
  }
  return rows;
}

}  // namespace

void bind_library(nb::module_& module) {
  const nb::call_guard<WithoutGil> without_gil;
  module.def("version", version);
  module.def("devices", list_devices);
  module.def("usable_cores", system::count_cores);

  module.def("plan_cache_bytes", plan_cache_bytes);
  module.def("set_plan_cache_limit", set_plan_cache_limit, without_gil);
  module.def("wait_for_tuned_kernels", wait_for_tuned_kernels, without_gil);
  module.def("clear_caches", clear_caches, without_gil);

  module.def("export_wisdom", export_wisdom);
  module.def("forget_wisdom", forget_wisdom);
  module.def("import_wisdom",
             [](const std::string& text) { return counts_of(import_wisdom(text)); });
  // A path comes as bytes, from os.fsencode.
  module.def("save_wisdom", [](const nb::bytes& path) {
    const std::string name(view_of(path));
    const WithoutGil released;
    save_wisdom(name);
  });
  module.def("load_wisdom", [](const nb::bytes& path) {
    const std::string name(view_of(path));
    const WithoutGil released;
    return counts_of(load_wisdom(name));
  });
}

}  // namespace wingbeat::python
