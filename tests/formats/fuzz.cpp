// The libFuzzer target for the parser that WINGBEAT_PARSER names.

#include <cstddef>
#include <cstdint>

#include "properties.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  wingbeat::test::exercise(WINGBEAT_PARSER, {reinterpret_cast<const char*>(data), size});
  return 0;
}
