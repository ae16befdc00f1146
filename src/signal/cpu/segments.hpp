#pragma once

#include <cstddef>
#include <vector>

#include "signal/cpu/line_batch.hpp"
#include "signal/framing.hpp"

namespace wingbeat::signal {

/// The samples of one channel, of the framing's type.
struct Channel {
  const void* data = nullptr;
  Extent length = 0;
  Extent stride = 1;
};

/// A channel of a whole signal, or nothing where `signal` is null.
Channel channel_of(const Framing& framing, const void* signal, Extent index);

/// Cuts segments from a channel, detrends and tapers them, and transforms them, a few at a time.
template <class T>
class Segments {
 public:
  /// The framing must outlive this. `most` bounds the segments of any one call.
  Segments(const Framing& framing, Extent most, const PlanOptions& options);

  Extent capacity() const { return batch_.capacity(); }
  Extent scratch_bytes() const { return batch_.scratch_bytes(); }
  /// Real samples give only the lower half, whichever sides the result has.
  Extent computed_bins() const {
    return framing_.is_complex() ? framing_.fft_length : framing_.fft_length / 2 + 1;
  }

  /// Transforms at most `capacity()` segments.
  void transform(const Channel& channel, Extent first, Extent count, std::byte* scratch) const;
  /// The scaled spectrum of one of those, as pairs.
  const T* spectrum(std::byte* scratch, Extent index) const {
    return batch_.output(scratch, index);
  }

  /// Writes any number of segments of a spectrogram or an STFT.
  void write(const Channel& channel, Extent first, Extent count, T* output,
             std::byte* scratch) const;

 private:
  void load(const Channel& channel, Extent start, T* frame) const;
  void taper(const T* samples, T* frame) const;

  const Framing& framing_;
  /// The real numbers in a sample.
  Extent width_;
  /// A weight for each of them.
  std::vector<T> window_;
  LineBatch<T> batch_;
};

}  // namespace wingbeat::signal
