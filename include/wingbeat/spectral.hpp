#pragma once

// Spectral estimates, with the meanings and defaults of `scipy.signal`.

#include <complex>
#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <wingbeat/error.hpp>
#include <wingbeat/plan.hpp>
#include <wingbeat/view.hpp>
#include <wingbeat/window.hpp>

namespace wingbeat {

/// What to compute. Results are row-major, in float for integer samples.
enum class Estimate {
  /// Real, [channel][bin].
  welch,
  /// Real, [channel][bin]: Welch's estimate with the whole signal as its one segment.
  periodogram,
  /// Complex, [channel][bin]: the average of conj(X) Y over the segments of two signals.
  cross_spectrum,
  /// Real, [channel][bin]: |Pxy|^2 / (Pxx Pyy).
  coherence,
  /// Real, [channel][segment][bin]: the power of each segment.
  spectrogram,
  /// Complex, [channel][segment][bin].
  stft,
  /// From the result of `stft` with the same signal and options, back to the signal.
  inverse_stft,
};

/// What is subtracted from each segment: nothing, its mean, or its least-squares line.
enum class Detrend { none, constant, linear };

/// `density` is in V^2/Hz and `spectrum` in V^2. An STFT has their square roots.
enum class Scaling { density, spectrum };

enum class Average { mean, median };

/// How an STFT extends the signal by half a segment at each end.
enum class Boundary { none, zeros, even, odd, constant };

/// `planar` has each channel after the last; `interleaved` has a sample of each channel in turn.
enum class ChannelLayout { planar, interleaved };

/// The samples of which an estimate is made.
struct Signal {
  ElementType type = ElementType::float32;
  /// The samples in each channel.
  Extent length = 0;
  Extent channels = 1;
  ChannelLayout layout = ChannelLayout::planar;
};

/// A field that is left empty takes SciPy's default for the estimate.
struct SpectralOptions {
  /// Samples for each unit of time.
  double rate = 1;
  /// `hann`; `boxcar` for a periodogram; `tukey:0.25` for a spectrogram.
  std::optional<Window> window = {};
  /// The length of the window's weights, or else 256, or the whole of a shorter signal.
  std::optional<Extent> segment = {};
  /// The samples that neighbouring segments share: half of one; an eighth for a spectrogram.
  std::optional<Extent> overlap = {};
  /// Segments are padded with zeros to this length. A periodogram is cut to it, if it is shorter.
  std::optional<Extent> fft_length = {};
  /// `constant`; `none` for an STFT.
  std::optional<Detrend> detrend = {};
  /// `density`; `spectrum` for an STFT.
  std::optional<Scaling> scaling = {};
  /// Keeps the bins up to half the rate. Complex samples always give both sides.
  bool one_sided = true;
  /// For `welch` and `cross_spectrum`. The median is corrected for its bias.
  Average average = Average::mean;
  /// For an STFT and its inverse.
  Boundary boundary = Boundary::zeros;
  /// An STFT appends zeros to fill its last segment.
  bool padded = true;
};

/// The result's type cannot hold a channel's power: it overflows, or is too small to keep its
/// digits. The output has been written as well as it can be, and a stream has taken its chunk.
class WINGBEAT_API OutOfRange : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

class WINGBEAT_API SpectralPlan;

namespace detail {

/// For the Python package: an estimate of one signal on a GPU, with a window that lies there.
/// `windows` has the weights with the estimate's scaling, and then the same times the root of the
/// precision's range, 2^64 or 2^512, and over it.
WINGBEAT_API void execute_with_windows(const SpectralPlan& plan, const View& input,
                                       const View& windows, const View& output,
                                       const ExecuteOptions& options);

}  // namespace detail

/// An estimate, made ready for signals of one type and size on one device.
///
/// Like a `Plan` it is immutable and cheap to copy, any number of threads may execute it at once,
/// and the same input gives the same bits.
class WINGBEAT_API SpectralPlan {
 public:
  SpectralPlan(Estimate estimate, const Signal& signal, const SpectralOptions& options = {},
               const PlanOptions& plan_options = {});

  void execute(const View& input, const View& output, const ExecuteOptions& options = {}) const;
  /// For `cross_spectrum` and `coherence`. Both signals have the planned type, size and layout.
  void execute(const View& x, const View& y, const View& output,
               const ExecuteOptions& options = {}) const;

  Extent bins() const noexcept;
  Extent segments() const noexcept;
  /// Of each bin. With both sides, the negative frequencies follow the others.
  std::vector<double> frequencies() const;
  /// Of the middle of each segment.
  std::vector<double> times() const;
  ElementType output_type() const noexcept;
  Extent output_size() const noexcept;

  Device device() const noexcept;
  std::size_t workspace_bytes() const noexcept;
  std::string explain() const;

 private:
  friend void detail::execute_with_windows(const SpectralPlan&, const View&, const View&,
                                           const View&, const ExecuteOptions&);
  struct State;
  std::shared_ptr<const State> state_;
};

/// A mean estimate of a signal that arrives in chunks of any size, in memory that does not grow.
/// It runs on the calling thread.
class WINGBEAT_API SpectralAccumulator {
 public:
  /// For `welch`, `cross_spectrum` or `coherence`. The length of `signal` is not used.
  SpectralAccumulator(Estimate estimate, const Signal& signal, const SpectralOptions& options = {});
  SpectralAccumulator(const SpectralAccumulator& other);
  SpectralAccumulator& operator=(const SpectralAccumulator& other);
  SpectralAccumulator(SpectralAccumulator&& other) noexcept;
  SpectralAccumulator& operator=(SpectralAccumulator&& other) noexcept;
  ~SpectralAccumulator();

  /// Takes the next samples, as many for each channel, in host memory and in the signal's layout.
  void push(const View& chunk);
  void push(const View& x, const View& y);
  /// Adds the complete segments of one that was made with the same arguments. No segment spans the
  /// two signals, and the next chunk follows this one's own last.
  void merge(const SpectralAccumulator& other);

  /// Writes the estimate of all the samples so far, which must fill a segment. More may follow.
  void result(const View& output) const;

  /// All that the samples so far have left. A stream that was made with the same arguments and
  /// restores it goes on with the same bits. Other bytes throw InvalidArgument, and change nothing.
  std::vector<std::byte> save() const;
  void restore(std::span<const std::byte> saved);

  Extent bins() const noexcept;
  /// Those that are complete so far.
  Extent segments() const noexcept;
  std::vector<double> frequencies() const;
  ElementType output_type() const noexcept;
  Extent output_size() const noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The spectrogram of a signal that arrives in chunks of any size. It runs on the calling thread.
class WINGBEAT_API SpectrogramStream {
 public:
  /// The length of `signal` is not used.
  explicit SpectrogramStream(const Signal& signal, const SpectralOptions& options = {});
  SpectrogramStream(const SpectrogramStream& other);
  SpectrogramStream& operator=(const SpectrogramStream& other);
  SpectrogramStream(SpectrogramStream&& other) noexcept;
  SpectrogramStream& operator=(SpectrogramStream&& other) noexcept;
  ~SpectrogramStream();

  /// The segments that `samples` more in each channel would complete.
  Extent segments_from(Extent samples) const;
  /// Takes the next samples, writes the segments that they complete as [channel][segment][bin],
  /// and returns how many those are.
  Extent push(const View& chunk, const View& output);

  /// As for `SpectralAccumulator`.
  std::vector<std::byte> save() const;
  void restore(std::span<const std::byte> saved);

  Extent bins() const noexcept;
  std::vector<double> frequencies() const;
  /// The middle of a segment, counted from the start of the stream.
  double time(Extent segment) const noexcept;
  ElementType output_type() const noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Estimates in one line, of one channel in host memory.

template <class Value>
struct SpectralResult {
  std::vector<double> frequencies;
  /// Empty for an average.
  std::vector<double> times;
  /// [bin], or [segment][bin].
  std::vector<Value> values;
};

namespace detail {

/// The real type in which a range of samples is transformed.
template <class Range>
using SpectralReal =
    std::conditional_t<std::is_same_v<RangeElement<Range>, double> ||
                           std::is_same_v<RangeElement<Range>, std::complex<double>>,
                       double, float>;

/// `y` is null for an estimate of one signal.
template <class Value>
WINGBEAT_API SpectralResult<Value> estimate(Estimate estimate, const View& x, const View* y,
                                            const SpectralOptions& options);

}  // namespace detail

template <SampleRange Range>
auto welch(const Range& x, const SpectralOptions& options = {}) {
  return detail::estimate<detail::SpectralReal<Range>>(Estimate::welch, x, nullptr, options);
}

template <SampleRange Range>
auto periodogram(const Range& x, const SpectralOptions& options = {}) {
  return detail::estimate<detail::SpectralReal<Range>>(Estimate::periodogram, x, nullptr, options);
}

template <SampleRange Range>
auto cross_spectrum(const Range& x, const View& y, const SpectralOptions& options = {}) {
  using Complex = std::complex<detail::SpectralReal<Range>>;
  return detail::estimate<Complex>(Estimate::cross_spectrum, x, &y, options);
}

template <SampleRange Range>
auto coherence(const Range& x, const View& y, const SpectralOptions& options = {}) {
  return detail::estimate<detail::SpectralReal<Range>>(Estimate::coherence, x, &y, options);
}

template <SampleRange Range>
auto spectrogram(const Range& x, const SpectralOptions& options = {}) {
  return detail::estimate<detail::SpectralReal<Range>>(Estimate::spectrogram, x, nullptr, options);
}

template <SampleRange Range>
auto stft(const Range& x, const SpectralOptions& options = {}) {
  using Complex = std::complex<detail::SpectralReal<Range>>;
  return detail::estimate<Complex>(Estimate::stft, x, nullptr, options);
}

/// The `length` samples of type `T` whose `stft` with these options is `values`.
template <Element T>
std::vector<T> inverse_stft(const View& values, Extent length,
                            const SpectralOptions& options = {}) {
  const SpectralPlan plan(Estimate::inverse_stft, {element_type_of<T>, length}, options);
  std::vector<T> samples(static_cast<std::size_t>(length));
  plan.execute(values, samples);
  return samples;
}

}  // namespace wingbeat
