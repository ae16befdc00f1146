// SigMF: a pair of files, JSON and samples, or a tar archive of the pair.

#include <utility>

#include <nlohmann/json.hpp>

#include "formats/bytes/archive.hpp"
#include "formats/limits.hpp"
#include "formats/module.hpp"
#include "formats/readers/packed.hpp"
#include "formats/readers/readers.hpp"

namespace wingbeat::formats {
namespace {

using nlohmann::json;

BytesPtr archive_member(const BytesPtr& archive, std::string_view ending) {
  BytesPtr found;
  for (const auto& [name, open] : load_module<ArchiveModule>("libarchive").list(archive)) {
    // macOS adds a ._NAME for each NAME.
    if (!name.ends_with(ending) || name.substr(name.rfind('/') + 1).starts_with("._")) continue;
    if (found) fail("the archive holds several recordings; unpack it with tar, and name one");
    found = open();
  }
  if (!found) fail("the archive holds no {} file", ending);
  return found;
}

BytesPtr open_companion(const std::string& path, Description& description) {
  description.companions.push_back(path);
  try {
    return file_bytes(path);
  } catch (const IoError& error) {
    fail("its other half, {}: {}", path, error.what());
  }
}

json parse_metadata(Bytes& bytes) {
  if (bytes.size() > max_metadata_bytes) {
    fail("its metadata has {} bytes; the most is {}", bytes.size(), max_metadata_bytes);
  }
  // Annotations can be many, and nothing here reads them or anything deeper.
  const auto keep = [](int depth, json::parse_event_t event, const json& value) {
    if (depth > 64) fail("its metadata is nested too deeply");
    return event != json::parse_event_t::key || value != "annotations";
  };
  return json::parse(bytes.string(0, bytes.size()), keep);
}

/// Returns the bytes before the first sample.
Extent read_captures(const json& metadata, Description& description) {
  const auto captures = metadata.find("captures");
  if (captures == metadata.end() || captures->empty()) return 0;
  const json& first = captures->at(0);
  const double centre = first.value("core:frequency", 0.0);
  if (centre != 0) description.facts.push_back({"centre frequency", text("{} Hz", centre)});
  for (std::size_t i = 1; i < captures->size(); ++i) {
    const json& capture = captures->at(i);
    if (capture.value("core:header_bytes", Extent{0}) != 0) {
      fail("capture {} has a header among the samples, which cannot be read", i);
    }
    if (capture.value("core:frequency", centre) != centre && description.warnings.empty()) {
      description.warnings.push_back(text("the centre frequency changes at capture {}", i));
    }
  }
  return first.value("core:header_bytes", Extent{0});
}

SourcePtr open_recording(const Input& input) {
  Description description;
  description.format = "SigMF";
  const std::string ending = extension(input.path);
  const std::string stem = input.path.substr(0, input.path.size() - ending.size());
  const bool named_meta = ending == "sigmf-meta";
  const bool named_data = ending == "sigmf-data";
  const json metadata =
      parse_metadata(named_meta   ? *input.bytes
                     : named_data ? *open_companion(stem + "sigmf-meta", description)
                                  : *archive_member(input.bytes, ".sigmf-meta"));
  const json& global = metadata.at("global");
  BytesPtr data = input.bytes;
  if (named_meta) {
    const auto name = global.value("core:dataset", std::string());
    if (name.find('/') != npos) fail("core:dataset must name a file in its folder");
    data = open_companion(
        name.empty() ? stem + "sigmf-data" : stem.substr(0, stem.rfind('/') + 1) + name,
        description);
  } else if (!named_data) {
    data = archive_member(input.bytes, ".sigmf-data");
  }

  const auto type = global.at("core:datatype").get<std::string>();
  const auto encoding = Encoding::parse_radio(type);
  if (!encoding) fail("its core:datatype {} is unknown", quote(type));
  description.channels = numbered_channels(global.value("core:num_channels", Extent{1}));
  if (const double rate = global.value("core:sample_rate", 0.0); rate > 0) {
    description.sampling = {rate, "s", "core:sample_rate"};
  }
  const Extent leading = read_captures(metadata, description);
  const Extent trailing = global.value("core:trailing_bytes", Extent{0});
  data->require(leading, trailing);
  const Extent frame_bytes = std::ssize(description.channels) * encoding->sample_bytes();
  description.shape = {whole_frames(data->size() - leading - trailing, frame_bytes)};
  return packed_source(std::move(description), std::move(data), leading, *encoding);
}

}  // namespace

SourcePtr open_sigmf(const Input& input) {
  try {
    return open_recording(input);
  } catch (const json::exception& error) {
    const std::string_view message = error.what();
    fail("its metadata is not valid SigMF: {}", message.substr(message.find(' ') + 1, 160));
  }
}

}  // namespace wingbeat::formats
