#include <wingbeat/device.hpp>
#include <wingbeat/error.hpp>

#include "core/text.hpp"

namespace wingbeat {

Device Device::parse(std::string_view spelling) {
  if (spelling == "auto") return automatic();
  if (spelling == "cpu") return cpu();
  if (spelling == "cuda") return cuda();
  if (constexpr std::string_view prefix = "cuda:"; spelling.starts_with(prefix)) {
    const auto index = core::parse_integer<int>(spelling.substr(prefix.size()));
    if (index && *index >= 0) return cuda(*index);
  }
  throw InvalidArgument(
      core::concat(core::quote(spelling), " is not a device; use auto, cpu, cuda or cuda:N"));
}

std::string Device::to_string() const {
  if (type_ == Type::cuda) return core::concat("cuda:", index_);
  return type_ == Type::cpu ? "cpu" : "auto";
}

}  // namespace wingbeat
