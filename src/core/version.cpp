#include <wingbeat/types.hpp>

namespace wingbeat {

const char* version() noexcept { return WINGBEAT_VERSION; }

}  // namespace wingbeat
