#pragma once

#include "core/recipe.hpp"
#include "cuda/planner/design.hpp"
#include "cuda/planner/route.hpp"

namespace wingbeat::cuda {

/// One job of a route, in the words of `explain`.
core::Trip describe(const Route& route, const Job& job, const Design& design);
core::Trip describe(const Route& route, const Job& job, const std::string& method);

}  // namespace wingbeat::cuda
