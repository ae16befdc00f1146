// The calls that need no plan: the version, and all that is not supported.

#include "compat/cufft/api.hpp"
#include "compat/cufft/failure.hpp"

namespace wingbeat::cufft {
namespace {

int value_of(LibraryProperty property) {
  switch (property) {
    case LibraryProperty::major:
      return major_version;
    case LibraryProperty::minor:
      return minor_version;
    case LibraryProperty::patch:
      return patch_version;
  }
  throw Failure(Result::invalid_type, static_cast<int>(property), " is not a library property");
}

}  // namespace

Result cufftGetVersion(int* version) {
  // cuFFT accepts NULL here.
  if (version != nullptr) *version = 1000 * major_version + 100 * minor_version + patch_version;
  return Result::success;
}

Result cufftGetProperty(LibraryProperty property, int* value) {
  return guarded(__func__, [&] {
    int& given = required(value, "the address of the value");
    given = value_of(property);
  });
}

#define WINGBEAT_REFUSE(name)                                                          \
  Result name() {                                                                      \
    return report(#name, Result::not_supported, "Wingbeat's drop-in lacks this call"); \
  }
WINGBEAT_CUFFT_UNSUPPORTED(WINGBEAT_REFUSE)

}  // namespace wingbeat::cufft
