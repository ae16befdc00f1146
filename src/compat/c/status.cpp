#include <array>
#include <cstdio>
#include <exception>
#include <new>

#include "compat/c/boundary.hpp"

namespace {

/// Not a string, so that a lack of memory can be reported.
thread_local std::array<char, 2048> last_error{};

wingbeat_status fail(wingbeat_status status, const char* message) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

}  // namespace

wingbeat_status wingbeat::bridge::status_of_current_exception() noexcept {
  try {
    throw;
  } catch (const InvalidArgument& error) {
    return fail(WINGBEAT_INVALID_ARGUMENT, error.what());
  } catch (const Unsupported& error) {
    return fail(WINGBEAT_UNSUPPORTED, error.what());
  } catch (const OutOfMemory& error) {
    return fail(WINGBEAT_OUT_OF_MEMORY, error.what());
  } catch (const DeviceError& error) {
    return fail(WINGBEAT_DEVICE_ERROR, error.what());
  } catch (const IoError& error) {
    return fail(WINGBEAT_IO_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return fail(WINGBEAT_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return fail(WINGBEAT_OTHER_ERROR, error.what());
  } catch (...) {
    return fail(WINGBEAT_OTHER_ERROR, "an unknown error");
  }
}

const char* wingbeat_last_error() { return last_error.data(); }
