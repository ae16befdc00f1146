// FLAC, Ogg, AIFF, MP3, compressed WAV and whatever else libsndfile reads. This file is a module.

#include <dlfcn.h>
#include <sndfile.h>

#include <array>
#include <utility>

#include "formats/module.hpp"
#include "formats/text.hpp"
#include "system/descriptor.hpp"

namespace wingbeat::formats {
namespace {

Cursor& cursor_at(void* data) { return *static_cast<Cursor*>(data); }

/// The MP3 decoder under libsndfile prints notes of its own, and an error must be one line.
class MutedStandardError {
 public:
  MutedStandardError() : saved_(::dup(STDERR_FILENO)) {
    const system::Descriptor nothing("/dev/null", O_WRONLY);
    if (saved_ && nothing) ::dup2(nothing.get(), STDERR_FILENO);
  }
  ~MutedStandardError() {
    if (saved_) ::dup2(saved_.get(), STDERR_FILENO);
  }

 private:
  system::Descriptor saved_;
};

std::string format_name(int format) {
  SF_FORMAT_INFO info{format, nullptr, nullptr};
  sf_command(nullptr, SFC_GET_FORMAT_INFO, &info, sizeof info);
  const std::string name = info.name != nullptr ? info.name : "audio";
  return name.substr(0, name.find(" ("));
}

class SoundSource final : public Source {
 public:
  explicit SoundSource(BytesPtr bytes) : Source({}), cursor_{std::move(bytes)} {
    SF_VIRTUAL_IO io{
        [](void* data) { return cursor_at(data).bytes->size(); },
        [](sf_count_t to, int whence, void* data) { return cursor_at(data).seek(to, whence); },
        [](void* out, sf_count_t count, void* data) { return cursor_at(data).read(out, count); },
        nullptr, [](void* data) { return cursor_at(data).position; }};
    file_.reset(sf_open_virtual(&io, SFM_READ, &info_, &cursor_));
    if (file_) {
      describe();
    } else if (sf_error(nullptr) != SF_ERR_UNRECOGNISED_FORMAT) {
      fail("it is damaged, or not audio: {}", sf_strerror(nullptr));
    }
  }

  bool is_open() const { return file_ != nullptr; }

  void read(Extent first, Extent count, Scalars out) override {
    const MutedStandardError muted;
    if (first != position_ && sf_seek(file_.get(), first, SEEK_SET) != first) {
      fail("cannot go to frame {}: {}", first, sf_strerror(file_.get()));
    }
    const Extent got = std::holds_alternative<float*>(out)
                           ? sf_readf_float(file_.get(), std::get<float*>(out), count)
                           : sf_readf_double(file_.get(), std::get<double*>(out), count);
    position_ = first + got;
    if (got != count) {
      fail("the file is cut short or damaged: it claims {} frames, and ends after {}", info_.frames,
           position_);
    }
  }

 private:
  void describe() {
    constexpr int mpeg = 0x230000;  // Older headers lack its name.
    if (info_.frames == SF_COUNT_MAX || (info_.format & SF_FORMAT_TYPEMASK) == mpeg) count_frames();
    require_whole();
    const int type = info_.format & SF_FORMAT_SUBMASK;
    Description& about = description();
    about.format = format_name(info_.format & SF_FORMAT_TYPEMASK);
    about.stored_type = format_name(type);
    about.shape = {info_.frames};
    about.channels = numbered_channels(info_.channels);
    about.precision =
        type == SF_FORMAT_DOUBLE || type == SF_FORMAT_PCM_32 ? Precision::f64 : Precision::f32;
    // A tracker's instrument has no rate, and libsndfile makes one up.
    if ((info_.format & SF_FORMAT_TYPEMASK) != SF_FORMAT_XI) {
      about.sampling = {static_cast<double>(info_.samplerate), "s", "the header"};
    }
  }

  /// For a stream whose header gives no length, or only an estimate.
  void count_frames() {
    constexpr Extent step = 4096;
    std::vector<float> block(step * info_.channels);
    while (const Extent got = sf_readf_float(file_.get(), block.data(), step)) position_ += got;
    if (sf_error(file_.get()) != 0)
      fail("the file is cut short or damaged: {}", sf_strerror(file_.get()));
    info_.frames = position_;
  }

  /// libsndfile shortens a file that lacks samples, and says so only in its log.
  void require_whole() const {
    std::array<char, 4096> log{};
    sf_command(file_.get(), SFC_GET_LOG_INFO, log.data(), static_cast<int>(log.size()));
    for (const auto line : split(log.data(), '\n')) {
      const auto parts = words(line);
      const auto count = parts.size();
      if (count < 5 || !is_one_of(parts[0], "ssnd data") || parts[count - 3] != "should") continue;
      if (to_integer(parts[count - 4]) > to_integer(parts[count - 1])) {
        fail("the file is cut short: it claims {} bytes of samples, and holds {}", parts[count - 4],
             parts[count - 1]);
      }
    }
  }

  Cursor cursor_;
  SF_INFO info_{};
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file_{nullptr,
                                                    [](SNDFILE* file) { return sf_close(file); }};
  Extent position_ = 0;
};

SourcePtr open_sound(const Input& input) {
  // Only two bytes mark a bare MP3 frame or an Akai sample, and raw samples often start with them.
  const std::string head = input.bytes->head(2);
  const std::string ending = extension(input.path);
  if ((head.starts_with('\xFF') && input.path != "-" && !is_one_of(ending, "mp1 mp2 mp3")) ||
      (head == "\1\4" && !is_one_of(ending, "snd mpc"))) {
    return nullptr;
  }
  const MutedStandardError muted;
  auto source = std::make_unique<SoundSource>(input.bytes);
  if (!source->is_open()) return nullptr;
  return source;
}

}  // namespace
}  // namespace wingbeat::formats

const void* wingbeat_module() {
#ifdef WINGBEAT_OPENS_SNDFILE
  // The module is linked without it, and each function is bound at its first call. So the address
  // of none may be taken.
  if (dlopen("libsndfile.so.1", RTLD_LAZY | RTLD_GLOBAL) == nullptr) {
    wingbeat::formats::fail("this needs the system's libsndfile: {}", dlerror());
  }
#endif
  static constexpr wingbeat::formats::FormatModule table{wingbeat::formats::open_sound};
  return &table;
}
