#include <cstring>
#include <exception>

#include <wingbeat/error.hpp>

#include "bindings.hpp"

namespace wingbeat::python {
namespace {

void raise_as(const char* name, const Error& error) {
  // A message may quote a file's name, which need not be UTF-8.
  const auto message = nb::steal(PyUnicode_DecodeUTF8(
      error.what(), static_cast<Py_ssize_t>(std::strlen(error.what())), "backslashreplace"));
  const nb::object type = nb::module_::import_("wingbeat._errors").attr(name);
  if (message.is_valid()) PyErr_SetObject(type.ptr(), message.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InvalidArgument& error) {
    raise_as("InvalidArgument", error);
  } catch (const Unsupported& error) {
    raise_as("Unsupported", error);
  } catch (const OutOfMemory& error) {
    raise_as("OutOfMemory", error);
  } catch (const DeviceError& error) {
    raise_as("DeviceError", error);
  } catch (const IoError& error) {
    raise_as("IoError", error);
  } catch (const Error& error) {
    raise_as("Error", error);
  }
}

}  // namespace

void translate_errors() { nb::register_exception_translator(translate); }

}  // namespace wingbeat::python
