#pragma once

#include <cstddef>
#include <vector>

#include "signal/cpu/segments.hpp"

namespace wingbeat::signal {

/// The samples of a stream that wait for their segments to be complete, channel by channel.
class Backlog {
 public:
  /// The framing must outlive this.
  explicit Backlog(const Framing& framing);

  /// The samples in each channel of a chunk. Throws InvalidArgument where it cannot be one.
  Extent length_of(const View& chunk) const;
  /// The segments that are complete once this many more samples have come.
  Extent segments_after(Extent samples) const;

  /// Takes samples from `first` on, as many as there is room for, and returns how many.
  Extent take(const View& chunk, Extent first);
  /// Its first segment is the oldest that has not been dropped.
  Channel channel(Extent index) const;
  /// Drops the complete segments.
  void advance();

 private:
  const Framing& framing_;
  Extent sample_bytes_;
  Extent capacity_;
  /// Negative while the gap before the next segment is passing.
  Extent filled_ = 0;
  std::vector<std::byte> samples_;
};

}  // namespace wingbeat::signal
