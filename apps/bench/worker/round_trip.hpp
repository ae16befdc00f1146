#pragma once

#include "bench/worker/client.hpp"

namespace wingbeat::bench {

/// One run of the life cycle: allocate, plan both ways, upload, forward, inverse, download,
/// destroy. Answers under the names of gearshifft's columns, from `Time_Allocation [ms]` on.
Fields round_trip(Client& client, const Transform& forward, double error_bound);

}  // namespace wingbeat::bench
