// Wisdom, to and from callbacks, streams, files and strings.

#include "compat/fftw/wisdom.hpp"

#include <memory>
#include <optional>

#include "compat/fftw/entry/precision.hpp"
#include "compat/fftw/log.hpp"
#include "compat/fftw/real_fftw.hpp"
#include "system/file.hpp"

using namespace wingbeat::fftw;

namespace {

struct CloseFile {
  void operator()(FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<FILE, CloseFile>;

bool import_from(const Source& source) {
  return guarded("wisdom not imported", [&] {
    import_wisdom(precision, source);
    return true;
  });
}

std::string wisdom_to_replace(const char* path) {
  // Reading a terminal or a pipe would wait.
  const bool is_file = wingbeat::system::type_of_file(path) == std::filesystem::file_type::regular;
  const File old(is_file ? wingbeat::system::open_to_read(path) : nullptr);
  return export_wisdom(precision, old ? source_of(old.get()) : Source());
}

/// A failure leaves the old file whole, wherever it can be replaced and not only overwritten.
void write_file(const char* path, const std::string& text) {
  namespace system = wingbeat::system;
  std::optional<system::Draft> draft;
  try {
    draft.emplace(path);
  } catch (const system::FileError&) {
    const system::Descriptor file(path, O_WRONLY | O_TRUNC);
    if (!file || !file.write_all(text)) throw system::FileError("write", path);
    return;
  }
  draft->write(text);
  draft->commit(system::Sync::no);
}

}  // namespace

extern "C" {

void FFTW(export_wisdom)(FFTW(write_char_func) write_char, void* data) {
  if (write_char == nullptr) return;
  or_stop(__func__, [&] {
    for (const char character : export_wisdom(precision)) write_char(character, data);
  });
}

void FFTW(export_wisdom_to_file)(FILE* file) {
  if (file == nullptr) return;
  or_stop(__func__, [&] { std::fputs(export_wisdom(precision).c_str(), file); });
}

int FFTW(export_wisdom_to_filename)(const char* path) {
  return path != nullptr && guarded("wisdom not exported", [&] {
           write_file(path, wisdom_to_replace(path));
           return true;
         });
}

char* FFTW(export_wisdom_to_string)() {
  return c_string([] { return export_wisdom(precision); });
}

int FFTW(import_wisdom)(FFTW(read_char_func) read_char, void* data) {
  return read_char != nullptr && import_from([=] { return read_char(data); });
}

int FFTW(import_wisdom_from_file)(FILE* file) {
  return file != nullptr && import_from(source_of(file));
}

int FFTW(import_wisdom_from_filename)(const char* path) {
  if (path == nullptr) return 0;
  const File file(
      guarded("wisdom not imported", [&] { return wingbeat::system::open_to_read(path); }));
  return FFTW(import_wisdom_from_file)(file.get());
}

int FFTW(import_wisdom_from_string)(const char* text) {
  return text != nullptr && import_from(source_of(text));
}

int FFTW(import_system_wisdom)() {
  return FFTW(import_wisdom_from_filename)(
      precision == wingbeat::Precision::f32 ? "/etc/fftw/wisdomf" : "/etc/fftw/wisdom");
}

void FFTW(forget_wisdom)() {
  tell_fftw_mpi(precision, __func__);
  or_stop(__func__, [] { forget_wisdom(precision); });
}

}  // extern "C"
