#pragma once

#include <cstddef>
#include <vector>

#include "signal/cpu/line_batch.hpp"
#include "signal/framing.hpp"
#include "signal/power_range.hpp"

namespace wingbeat::signal {

/// The samples of one channel, of the framing's type.
struct Channel {
  const void* data = nullptr;
  Extent length = 0;
  Extent stride = 1;
};

/// Converts `count` samples from `first` on. Complex ones become pairs.
template <class T>
void read_samples(ElementType type, const Channel& channel, Extent first, Extent count, T* out);

/// A channel of a whole signal, or nothing where `signal` is null.
Channel channel_of(const Framing& framing, const void* signal, Extent index);

/// Cuts segments from a channel, detrends and tapers them, and transforms them, a few at a time.
template <class T>
class Segments {
 public:
  /// The framing must outlive this. `most` bounds the segments of any one call.
  Segments(const Framing& framing, Extent most, const PlanOptions& options);

  Extent capacity() const { return batch_.capacity(); }
  Extent scratch_bytes() const { return scratch_.bytes(); }

  /// Transforms at most `capacity()` segments. `normalise` first takes out of each a power of two
  /// that leaves room for the squares of its spectrum.
  void transform(const Channel& channel, Extent first, Extent count, bool normalise,
                 std::byte* scratch) const;
  /// The scaled spectrum of one of those is these pairs, times 2 to this exponent.
  const T* spectrum(std::byte* scratch, Extent index) const {
    return batch_.output(scratch, index);
  }
  int exponent(std::byte* scratch, Extent index) const {
    return at<int>(scratch, exponents_at_)[index];
  }

  /// Writes any number of segments of a spectrogram or an STFT.
  PowerRange write(const Channel& channel, Extent first, Extent count, T* output,
                   std::byte* scratch) const;

 private:
  void load(const Channel& channel, Extent start, T gain, T* frame) const;
  int load_normalised(const Channel& channel, Extent start, T* frame) const;
  void taper(const T* samples, T* frame) const;
  void write_row(const T* spectrum, T* row) const;

  const Framing& framing_;
  /// The real numbers in a sample.
  Extent width_;
  /// A weight for each of them.
  std::vector<T> window_;
  /// Of the largest weight.
  int window_exponent_ = 0;
  LineBatch<T> batch_;
  Extent exponents_at_ = 0;
  Arena scratch_;
};

}  // namespace wingbeat::signal
