#pragma once

// The whole host interface.

#include <wingbeat/cache.hpp>
#include <wingbeat/dct.hpp>
#include <wingbeat/device.hpp>
#include <wingbeat/error.hpp>
#include <wingbeat/executor.hpp>
#include <wingbeat/fft.hpp>
#include <wingbeat/plan.hpp>
#include <wingbeat/problem.hpp>
#include <wingbeat/types.hpp>
#include <wingbeat/view.hpp>
#include <wingbeat/wisdom.hpp>
