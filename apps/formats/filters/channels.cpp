#include "formats/filters/channels.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <utility>

#include "formats/text.hpp"

namespace wingbeat::formats {
namespace {

/// Picks some of the values that are interleaved in each frame.
class Interleaved final : public Source {
 public:
  Interleaved(Description description, SourcePtr whole, std::vector<std::size_t> picks,
              Extent channels)
      : Source(std::move(description)),
        whole_(std::move(whole)),
        picks_(std::move(picks)),
        channels_(channels) {
    if (picks_all()) return;
    this->description().reader_bytes +=
        whole_->description().row_scalars() * Extent{sizeof(double)};
  }

  void read(Extent first, Extent count, Scalars out) override {
    if (picks_all()) {
      whole_->read(first, count, out);
    } else {
      std::visit([&](auto* to) { read_as(first, count, to); }, out);
    }
  }

 private:
  bool picks_all() const {
    return std::ssize(picks_) == channels_ &&
           std::ranges::adjacent_find(picks_, std::greater_equal()) == picks_.end();
  }

  template <class T>
  void read_as(Extent first, Extent count, T* out) {
    const Extent parts = description().parts();
    const Extent row = whole_->description().row_scalars();
    const Extent step = std::clamp<Extent>((Extent{1} << 18) / row, 1, std::max<Extent>(count, 1));
    std::vector<T> block(step * row);
    for (Extent done = 0; done < count; done += step) {
      const Extent rows = std::min(step, count - done);
      whole_->read(first + done, rows, block.data());
      for (Extent frame = 0; frame < rows * row; frame += channels_ * parts) {
        for (const auto pick : picks_)
          out = std::copy_n(&block[frame + (pick * parts)], parts, out);
      }
    }
  }

  SourcePtr whole_;
  std::vector<std::size_t> picks_;
  Extent channels_;
};

/// Picks some rows of a wide array. Where a row cannot be read in parts, they are kept in memory.
class Rows final : public Source {
 public:
  Rows(Description description, SourcePtr whole, std::vector<std::size_t> picks)
      : Source(std::move(description)),
        whole_(std::move(whole)),
        picks_(std::move(picks)),
        kept_(picks_.size()) {
    if (whole_->reads_in_row()) return;
    this->description().reader_bytes +=
        std::ssize(picks_) * whole_->description().row_scalars() * Extent{sizeof(double)};
  }

  void read(Extent first, Extent count, Scalars out) override {
    const Extent parts = description().parts();
    const Extent row = description().row_scalars();
    for (Extent channel = 0; channel < std::ssize(picks_); ++channel) {
      const double* const from = samples_of(channel, first, count, parts);
      std::visit(
          [&]<class T>(T* to) {
            for (Extent part = 0; part < parts; ++part) {
              for (Extent i = 0; i < count; ++i) {
                to[(i * row) + (channel * parts) + part] = static_cast<T>(from[(i * parts) + part]);
              }
            }
          },
          out);
    }
  }

 private:
  const double* samples_of(Extent channel, Extent first, Extent count, Extent parts) {
    const auto row = static_cast<Extent>(picks_[channel]);
    if (whole_->reads_in_row()) {
      run_.resize(count * parts);
      whole_->read_in_row(row, first, count, run_.data());
      return run_.data();
    }
    auto& kept = kept_[channel];
    if (kept.empty()) {
      kept.resize(whole_->description().row_scalars());
      whole_->read(row, 1, kept.data());
    }
    return kept.data() + (first * parts);
  }

  SourcePtr whole_;
  std::vector<std::size_t> picks_;
  std::vector<std::vector<double>> kept_;
  std::vector<double> run_;
};

}  // namespace

std::size_t find_channel(const std::vector<Channel>& channels, const std::string& wanted,
                         std::string_view flag) {
  std::vector<std::string> names;
  std::vector<std::size_t> similar;
  const std::string key = key_of(wanted);
  for (std::size_t i = 0; i < channels.size(); ++i) {
    const Channel& channel = channels[i];
    if (channel.name == wanted) return i;
    if (key == key_of(channel.name) || key == key_of(channel.name + channel.unit)) {
      similar.push_back(i);
    }
    names.push_back(quote(channel.name));
  }
  const auto index = to_integer(wanted);
  if (index && *index >= 0 && *index < std::ssize(channels)) return *index;
  if (similar.size() == 1 && !index) return similar.front();
  fail("{} {} is not there; use an index from 0 to {}, or one of {}", flag, quote(wanted),
       std::ssize(channels) - 1, join(names, ", ", 16));
}

std::vector<std::size_t> find_channels(const std::vector<Channel>& channels,
                                       const std::vector<std::string>& wanted) {
  std::vector<std::size_t> picks(wanted.empty() ? channels.size() : 0);
  std::iota(picks.begin(), picks.end(), 0);
  for (const auto& name : wanted) picks.push_back(find_channel(channels, name));
  return picks;
}

void make_names_unique(std::vector<Channel>& channels) {
  std::map<std::string, int> uses;
  for (const Channel& channel : channels) ++uses[channel.name];
  for (std::size_t i = 0; i < channels.size(); ++i) {
    std::string& name = channels[i].name;
    if (!name.empty() && uses[name] == 1) continue;
    name = text("{} {}", name.empty() ? "channel" : name, i);
    while (!uses.emplace(name, 1).second) name += text(" {}", i);  // The file has that name too.
  }
}

SourcePtr select_channels(SourcePtr source, const ReadOptions& options) {
  const auto& wanted = options.channels;
  Description description = source->description();
  const bool needs_channels =
      options.as_recording && description.channels.empty() && description.shape.size() == 2;
  if ((wanted.empty() && !needs_channels) || description.channels_selected) return source;
  auto& shape = description.shape;
  bool channels_are_rows = false;
  if (description.channels.empty()) {
    if (shape.size() > 2) {
      fail("--channel needs one or two axes, and this array is {}; use --axes", shape_text(shape));
    }
    shape.resize(2, 1);
    const std::size_t time = description.time_axis.value_or(shape[0] < shape[1] ? 1 : 0);
    channels_are_rows = time == 1 && !source->transpose();
    description.channels = numbered_channels(shape[1 - time]);
    shape = {shape[time]};
    description.time_axis.reset();
    description.grid.clear();
  }
  const auto all = std::exchange(description.channels, {});
  auto picks = find_channels(all, wanted);
  for (const auto pick : picks) description.channels.push_back(all[pick]);
  if (channels_are_rows) {
    return std::make_unique<Rows>(std::move(description), std::move(source), std::move(picks));
  }
  return std::make_unique<Interleaved>(std::move(description), std::move(source), std::move(picks),
                                       std::ssize(all));
}

}  // namespace wingbeat::formats
