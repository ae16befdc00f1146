// With the drop-in's objects, a library in which differential.py finds both cuFFT's functions and
// the few of libcuda's that it needs.

#include "cuda/registry.hpp"
#include "emulator/emulator.hpp"

namespace {

using namespace wingbeat;

cuda::Driver& driver() { return cuda::driver(); }

}  // namespace

extern "C" {

WINGBEAT_API int cuInit(unsigned /*flags*/) {
  emulator::install_emulator({emulator::limits_of(90)});
  return 0;
}

WINGBEAT_API int cuDevicePrimaryCtxRetain(cuda::ContextObject** context, int device) {
  *context = driver().retain_primary_context(device);
  return 0;
}

WINGBEAT_API int cuCtxSetCurrent(cuda::ContextObject* context) {
  driver().push_context(context);
  return 0;
}

WINGBEAT_API int cuMemAlloc_v2(std::byte** memory, std::size_t bytes) {
  *memory = driver().allocate(bytes);
  return 0;
}

WINGBEAT_API int cuMemcpyHtoD_v2(void* target, const void* source, std::size_t bytes) {
  driver().copy_to_device(target, source, bytes, {});
  return 0;
}

WINGBEAT_API int cuMemcpyDtoH_v2(void* target, const void* source, std::size_t bytes) {
  driver().copy_to_host(target, source, bytes, {});
  return 0;
}

WINGBEAT_API int cuCtxSynchronize() {
  driver().synchronize({});
  return 0;
}
}
