#pragma once

#include <cstddef>

#include <wingbeat/plan.hpp>

namespace wingbeat {

/// A plan from the cache that all threads share, made if it is not there. When the cache is over
/// its limit, the plans that were used longest ago are dropped.
WINGBEAT_API Plan cached_plan(const Problem& problem, const PlanOptions& options = {});

/// The memory that cached plans hold, on all devices.
WINGBEAT_API std::size_t plan_cache_bytes();

/// The default is 256 MiB. With 0, nothing is cached.
WINGBEAT_API void set_plan_cache_limit(std::size_t bytes);

/// Drops the cached plans, and frees pooled workspace and the tables that no plan uses. Plans that
/// the caller holds go on working, and wisdom is kept.
WINGBEAT_API void clear_caches();

}  // namespace wingbeat
