// Headerless I/Q samples from software-defined radios.

#include <utility>

#include "formats/readers/packed.hpp"
#include "formats/readers/readers.hpp"
#include "formats/text.hpp"

namespace wingbeat::formats {

SourcePtr open_iq(const Input& input) {
  std::string name = input.options.format.empty() ? extension(input.path) : input.options.format;
  if (name == "cfile") name = "cf32";
  const auto encoding = Encoding::parse_radio(name);
  if (!encoding) fail("{} is not a type of I/Q samples", quote(name));
  Description description;
  description.format = "raw I/Q";
  description.channels = {{"iq"}};
  description.shape = {whole_frames(input.bytes->size(), encoding->sample_bytes())};
  return packed_source(std::move(description), input.bytes, 0, *encoding);
}

}  // namespace wingbeat::formats
