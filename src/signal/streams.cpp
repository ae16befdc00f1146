#include <optional>
#include <utility>
#include <variant>

#include <wingbeat/error.hpp>
#include <wingbeat/spectral.hpp>

#include "cpu/memory.hpp"
#include "signal/cpu/averager.hpp"
#include "signal/cpu/backlog.hpp"

namespace wingbeat {
namespace {

using signal::Framing;

Framing framing_of(Estimate estimate, const Signal& samples, const SpectralOptions& options) {
  if (samples.channels < 1) throw InvalidArgument("a stream needs at least one channel");
  return Framing::of_stream(estimate, samples, options);
}

/// A worker of the framing's precision, with its scratch.
template <template <class> class Worker>
class Equipped {
 public:
  explicit Equipped(const Framing& framing)
      : worker_(framing.precision == Precision::f32 ? make<float>(framing) : make<double>(framing)),
        scratch_(std::visit([](const auto& worker) { return worker.scratch_bytes(); }, worker_)) {}

  template <class Action>
  auto with(const Action& action) const {
    return std::visit(action, worker_);
  }
  std::byte* scratch() const { return scratch_.data(); }

 private:
  using Either = std::variant<Worker<float>, Worker<double>>;

  template <class T>
  static Either make(const Framing& framing) {
    constexpr Extent any_count = 1 << 20;
    return Either(std::in_place_type<Worker<T>>, framing, any_count,
                  PlanOptions{.threads = 1, .may_overwrite_input = true});
  }

  Either worker_;
  cpu::Memory scratch_;
};

template <class T>
T* elements_of(const View& output) {
  return static_cast<T*>(const_cast<void*>(output.data()));
}

}  // namespace

struct SpectralAccumulator::State {
  explicit State(Framing made)
      : framing(std::move(made)),
        averager(framing),
        sums_size(averager.with([](const auto& worker) { return worker.sums_size(); })),
        sums(static_cast<std::size_t>(framing.signal.channels * sums_size)),
        x(framing) {
    if (framing.has_two_signals()) y.emplace(framing);
  }

  void push(const View& first, const View* second) {
    if (y.has_value() != (second != nullptr)) {
      throw InvalidArgument(y ? "a stream: this estimate takes a chunk of each of two signals"
                              : "a stream: this estimate takes one signal");
    }
    const Extent length = x.length_of(first);
    if (y && y->length_of(*second) != length) {
      throw InvalidArgument("a stream: the chunks of the two signals must be of one length");
    }
    for (Extent done = 0; done < length;) {
      if (y) y->take(*second, done);
      done += x.take(first, done);
      const Extent count = x.segments_after(0);
      for (Extent c = 0; c < framing.signal.channels && count > 0; ++c) {
        averager.with([&](const auto& worker) {
          worker.add(x.channel(c), y ? y->channel(c) : signal::Channel{}, 0, count,
                     sums.data() + c * sums_size, averager.scratch());
        });
      }
      segments += count;
      x.advance();
      if (y) y->advance();
    }
  }

  Framing framing;
  Equipped<signal::Averager> averager;
  Extent sums_size;
  std::vector<double> sums;
  signal::Backlog x;
  std::optional<signal::Backlog> y;
  Extent segments = 0;
};

SpectralAccumulator::SpectralAccumulator(Estimate estimate, const Signal& signal,
                                         const SpectralOptions& options) {
  if (estimate != Estimate::welch && estimate != Estimate::cross_spectrum &&
      estimate != Estimate::coherence) {
    throw InvalidArgument("only welch, the cross spectrum and coherence can be accumulated");
  }
  if (options.average == Average::median) {
    throw InvalidArgument("a median needs every segment, so it cannot be streamed; use the mean");
  }
  state_ = std::make_unique<State>(framing_of(estimate, signal, options));
}

SpectralAccumulator::SpectralAccumulator(SpectralAccumulator&& other) noexcept = default;
SpectralAccumulator& SpectralAccumulator::operator=(SpectralAccumulator&& other) noexcept = default;
SpectralAccumulator::~SpectralAccumulator() = default;

void SpectralAccumulator::push(const View& chunk) { state_->push(chunk, nullptr); }

void SpectralAccumulator::push(const View& x, const View& y) { state_->push(x, &y); }

void SpectralAccumulator::result(const View& output) const {
  const State& state = *state_;
  signal::check_view(output, state.framing.output(), "a stream", "output", true, true);
  if (state.segments == 0) {
    throw InvalidArgument(core::concat("a stream: no segment of ", state.framing.segment,
                                       " samples is complete; push more, or use a shorter one"));
  }
  const Extent reals = bins() * (core::is_complex(output_type()) ? 2 : 1);
  state.averager.with([&]<class T>(const signal::Averager<T>& worker) {
    for (Extent c = 0; c < state.framing.signal.channels; ++c) {
      worker.finish(state.sums.data() + c * state.sums_size, state.segments,
                    elements_of<T>(output) + c * reals);
    }
  });
}

Extent SpectralAccumulator::bins() const noexcept { return state_->framing.bins(); }

Extent SpectralAccumulator::segments() const noexcept { return state_->segments; }

std::vector<double> SpectralAccumulator::frequencies() const {
  return state_->framing.frequencies();
}

ElementType SpectralAccumulator::output_type() const noexcept {
  return state_->framing.output().type;
}

Extent SpectralAccumulator::output_size() const noexcept { return state_->framing.output().size; }

struct SpectrogramStream::State {
  explicit State(Framing made) : framing(std::move(made)), segments(framing), backlog(framing) {}

  Framing framing;
  Equipped<signal::Segments> segments;
  signal::Backlog backlog;
};

SpectrogramStream::SpectrogramStream(const Signal& signal, const SpectralOptions& options)
    : state_(std::make_unique<State>(framing_of(Estimate::spectrogram, signal, options))) {}

SpectrogramStream::SpectrogramStream(SpectrogramStream&& other) noexcept = default;
SpectrogramStream& SpectrogramStream::operator=(SpectrogramStream&& other) noexcept = default;
SpectrogramStream::~SpectrogramStream() = default;

Extent SpectrogramStream::segments_from(Extent samples) const {
  return state_->backlog.segments_after(samples);
}

Extent SpectrogramStream::push(const View& chunk, const View& output) {
  State& state = *state_;
  const Extent channels = state.framing.signal.channels;
  const Extent length = state.backlog.length_of(chunk);
  const Extent total = segments_from(length);
  signal::check_view(output, {output_type(), channels * total * bins()}, "a stream", "output", true,
                     true);
  Extent written = 0;
  for (Extent done = 0; done < length;) {
    done += state.backlog.take(chunk, done);
    const Extent count = segments_from(0);
    state.segments.with([&]<class T>(const signal::Segments<T>& worker) {
      for (Extent c = 0; c < channels && count > 0; ++c) {
        worker.write(state.backlog.channel(c), 0, count,
                     elements_of<T>(output) + (c * total + written) * bins(),
                     state.segments.scratch());
      }
    });
    written += count;
    state.backlog.advance();
  }
  return total;
}

Extent SpectrogramStream::bins() const noexcept { return state_->framing.bins(); }

std::vector<double> SpectrogramStream::frequencies() const { return state_->framing.frequencies(); }

double SpectrogramStream::time(Extent segment) const noexcept {
  return state_->framing.time(segment);
}

ElementType SpectrogramStream::output_type() const noexcept {
  return state_->framing.output().type;
}

}  // namespace wingbeat
