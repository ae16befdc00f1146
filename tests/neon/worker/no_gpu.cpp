// All that the worker asks of the CUDA engine, which it is built without.

#include "cuda/engine.hpp"

int wingbeat::cuda::device_count() noexcept { return 0; }
