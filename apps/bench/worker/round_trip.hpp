#pragma once

#include "bench/worker/client.hpp"

namespace wingbeat::bench {

/// One run of the life cycle: allocate, plan both ways, upload, forward, inverse, download,
/// destroy. Answers with a value for each of `column_names`.
Fields round_trip(Client& client, const Transform& forward, double error_bound);

}  // namespace wingbeat::bench
