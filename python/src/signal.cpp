// The plans and streams behind wingbeat.signal. Their arrays are row-major, with no gaps.

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <wingbeat/error.hpp>
#include <wingbeat/signal.hpp>

#include "array.hpp"
#include "fields.hpp"
#include "interrupt.hpp"
#include "options.hpp"
#include "plan/cache.hpp"

namespace wingbeat::python {
namespace {

std::vector<double> doubles_of(std::string_view bytes) {
  std::vector<double> numbers(bytes.size() / sizeof(double));
  if (!numbers.empty()) std::memcpy(numbers.data(), bytes.data(), numbers.size() * sizeof(double));
  return numbers;
}

/// A window's spelling, or the bytes of its weights.
Window window_of(nb::handle window) {
  if (nb::isinstance<nb::str>(window)) return Window(nb::cast<std::string>(window));
  return Window(doubles_of(view_of(nb::bytes(window))));
}

/// NumPy makes a writable array of it, with no further copy.
nb::bytearray as_bytes(const std::vector<double>& numbers) {
  return nb::bytearray(numbers.data(), numbers.size() * sizeof(double));
}

/// From a `Samples` of wingbeat.signal.
Signal signal_of(nb::handle samples) {
  return {element_type_named(field<std::string>(samples, "dtype")),
          field<Extent>(samples, "length"), field<Extent>(samples, "channels"),
          field<ChannelLayout>(samples, "interleaved")};
}

/// From a `Framing` and a `Samples` of wingbeat.signal.
struct SpectralRequest {
  SpectralRequest(nb::handle framing, nb::handle samples)
      : estimate(field<Estimate>(framing, "estimate")),
        signal(signal_of(samples)),
        options{.rate = field<double>(framing, "rate"),
                .window = window_of(framing.attr("window")),
                .fft_length = field<Extent>(framing, "fft_length"),
                .detrend = field<Detrend>(framing, "detrend"),
                .scaling = field<Scaling>(framing, "scaling"),
                .one_sided = field<bool>(framing, "one_sided"),
                .average = field<Average>(framing, "average"),
                .boundary = field<Boundary>(framing, "boundary"),
                .padded = field<bool>(framing, "padded")} {
    if (estimate == Estimate::periodogram) return;
    options.segment = field<Extent>(framing, "segment");
    options.overlap = field<Extent>(framing, "overlap");
  }

  Estimate estimate;
  Signal signal;
  SpectralOptions options;
};

PlanOptions plan_options_of(nb::handle place) {
  return {.device = Device::parse(field<std::string>(place, "device")),
          .threads = field<int>(place, "threads"),
          .max_workspace_bytes = field<std::size_t>(place, "max_workspace_bytes")};
}

/// The arrays of one call, which must be made and destroyed with the GIL held.
class CallArrays {
 public:
  explicit CallArrays(const nb::args& arrays, std::uintptr_t stream = 0,
                      nb::handle workspace = nb::none())
      : options{.stream = stream_of(stream)} {
    for (const nb::handle array : arrays) {
      if (arrays_.emplace_back(array).is_contiguous()) continue;
      throw InvalidArgument("a signal's array must be row-major, with no gaps");
    }
    if (workspace.is_none()) return;
    const BorrowedArray& lent = workspace_.emplace(workspace);
    options.workspace = {lent.data, static_cast<std::size_t>(lent.size() * bytes_of(lent.type))};
  }

  std::size_t size() const { return arrays_.size(); }
  View operator[](std::size_t index) const { return arrays_.at(index).view(); }

  ExecuteOptions options;

 private:
  std::vector<BorrowedArray> arrays_;
  std::optional<BorrowedArray> workspace_;
};

/// What a plan holds beside its tables: its description, its code and a tile's filter on a GPU.
constexpr std::size_t allowance = std::size_t{256} << 10;

/// Constructs at `self` the plan that `key` stands for, from the library's cache. With an empty key
/// it is not cached. `make` gives a new plan and the bytes of its tables.
template <class Plan, class Make>
void construct_cached(Plan* self, const nb::bytes& key, const PlanOptions& options,
                      const Make& make) {
  const std::string name(view_of(key));
  const auto sized = [&] {
    const auto [made, bytes] = make();
    return bridge::SizedPlan{std::make_shared<const Plan>(made), bytes + name.size() + allowance};
  };
  run_interruptibly([&] {
    const auto found = name.empty() ? sized().plan : bridge::find_or_make(name, options, sized);
    new (self) Plan(*static_cast<const Plan*>(found.get()));
  });
}

/// Keeps the frequencies and the times, which every call returns.
struct LabelledSpectralPlan : SpectralPlan {
  std::shared_ptr<const std::vector<double>> frequency_axis;
  std::shared_ptr<const std::vector<double>> time_axis;
};

void make_spectral(LabelledSpectralPlan* self, nb::handle framing, nb::handle samples,
                   nb::handle place, const nb::bytes& key) {
  const SpectralRequest request(framing, samples);
  const PlanOptions options = plan_options_of(place);
  construct_cached(self, key, options, [&] {
    using Axis = std::vector<double>;
    const SpectralPlan made(request.estimate, request.signal, request.options, options);
    const bool has_times =
        request.estimate == Estimate::spectrogram || request.estimate == Estimate::stft;
    const LabelledSpectralPlan labelled{made, std::make_shared<Axis>(made.frequencies()),
                                        std::make_shared<Axis>(has_times ? made.times() : Axis())};
    // The window, the twiddles and the frequencies take up to 48 bytes a point.
    const auto points = static_cast<std::size_t>(*request.options.fft_length);
    return std::pair(labelled, 48 * points + sizeof(double) * labelled.time_axis->size());
  });
}

/// `filter` is an array, or the names of the `ConvolutionTypes`.
void make_convolution(ConvolutionPlan* self, nb::handle problem, nb::handle filter,
                      nb::handle place, const nb::bytes& key) {
  const auto shape = field<std::vector<Extent>>(problem, "shape");
  const auto filter_shape = field<std::vector<Extent>>(problem, "filter_shape");
  const ConvolutionOptions options{
      field<ConvolutionMode>(problem, "mode"), field<bool>(problem, "correlate"),
      field<Extent>(problem, "batch"), field<Extent>(problem, "filters")};
  const PlanOptions plan_options = plan_options_of(place);
  if (nb::isinstance<nb::tuple>(filter)) {
    const auto type = [&](int i) { return element_type_named(nb::cast<std::string>(filter[i])); };
    const ConvolutionTypes named{type(0), type(1), type(2)};
    return construct_cached(self, key, plan_options, [&] {
      return std::pair(ConvolutionPlan(shape, named, filter_shape, options, plan_options),
                       std::size_t{0});
    });
  }
  const CallArrays call(nb::borrow<nb::args>(nb::make_tuple(filter)));
  construct_cached(self, key, plan_options, [&] {
    const ConvolutionPlan made(shape, call[0], filter_shape, options, plan_options);
    // A filter's spectrum is no larger than a block, and that no larger than the padded signal.
    Extent padded = 2 * bytes_of(call[0].type());
    for (std::size_t a = 0; a < shape.size(); ++a) padded *= shape[a] + filter_shape[a] - 1;
    const auto each =
        std::min(static_cast<std::size_t>(padded), made.workspace_bytes() + allowance);
    return std::pair(made, static_cast<std::size_t>(options.filters) * each);
  });
}

/// From a `Request` of wingbeat.signal._stft. Its weights are copied only for a new plan.
void make_stft(StftPlan* self, nb::handle request, nb::handle samples, nb::handle place,
               const nb::bytes& key) {
  const auto operation = field<StftOperation>(request, "operation");
  const Signal signal = signal_of(samples);
  const nb::bytes window(request.attr("window"));
  const nb::bytes filters(request.attr("filters"));
  const std::string_view tables[] = {view_of(window), view_of(filters)};
  StftOptions options{.fft_length = field<Extent>(request, "fft_length"),
                      .hop = field<Extent>(request, "hop"),
                      .offset = field<Extent>(request, "offset"),
                      .lead = field<Extent>(request, "lead"),
                      .frames = field<Extent>(request, "frames"),
                      .pad = field<PadMode>(request, "pad"),
                      .scale = field<double>(request, "scale"),
                      .pair_scale = field<double>(request, "pair_scale"),
                      .least_overlap = field<double>(request, "least_overlap"),
                      .power = field<double>(request, "power"),
                      .log = field<Logarithm>(request, "log"),
                      .floor = field<std::optional<double>>(request, "floor")};
  const PlanOptions plan_options = plan_options_of(place);
  construct_cached(self, key, plan_options, [&] {
    options.window = Window(doubles_of(tables[0]));
    options.filters = doubles_of(tables[1]);
    return std::pair(StftPlan(operation, signal, options, plan_options),
                     48 * static_cast<std::size_t>(options.fft_length) + tables[1].size());
  });
}

/// The output and the input, and then as many of the `StftInputs`. An empty one is not given.
void execute_stft(const StftPlan& plan, std::uintptr_t stream, const nb::args& arrays,
                  nb::handle workspace) {
  const CallArrays call(arrays, stream, workspace);
  const auto given = [&](std::size_t i) {
    return i < call.size() && call[i].size() > 0 ? std::optional(call[i]) : std::nullopt;
  };
  run_interruptibly([&] {
    plan.execute(call[1], call[0], call.options, {given(2), given(3), given(4)});
  });
}

nb::bytearray mel_weights(Extent fft_length, double rate, Extent filters, double lowest,
                          double highest, bool htk, bool unit_area) {
  return as_bytes(mel_filters(fft_length, {rate, filters, lowest, highest, htk, unit_area}));
}

/// The output comes first among the arrays, as `Framework.compute` gives them.
template <class Plan>
void execute(const Plan& plan, std::uintptr_t stream, const nb::args& arrays,
             nb::handle workspace) {
  const CallArrays call(arrays, stream, workspace);
  run_interruptibly([&] {
    if (call.size() == 3) return plan.execute(call[1], call[2], call[0], call.options);
    plan.execute(call[1], call[0], call.options);
  });
}

void execute_with_windows(const LabelledSpectralPlan& plan, std::uintptr_t stream,
                          const nb::args& arrays) {
  const CallArrays call(arrays, stream);
  run_interruptibly([&] {
    wingbeat::detail::execute_with_windows(plan, call[1], call[2], call[0], call.options);
  });
}

template <class Plan, auto run = execute<Plan>>
nb::class_<Plan> bind_plan(nb::module_& module, const char* name) {
  return nb::class_<Plan>(module, name)
      .def("execute", run, nb::arg("stream"), nb::arg("arrays"),
           nb::arg("workspace") = nb::none())
      .def("workspace_bytes", &Plan::workspace_bytes)
      .def("explain", &Plan::explain);
}

template <class Estimator>
nb::class_<Estimator> bind_stream(nb::module_& module, const char* name) {
  const auto make = [](Estimator* self, nb::handle framing, nb::handle samples) {
    const SpectralRequest request(framing, samples);
    run_interruptibly([&] {
      if constexpr (std::is_same_v<Estimator, SpectralAccumulator>) {
        new (self) Estimator(request.estimate, request.signal, request.options);
      } else {
        new (self) Estimator(request.signal, request.options);
      }
    });
  };
  const auto save = [](const Estimator& self) {
    const std::vector<std::byte> saved = self.save();
    return nb::bytes(saved.data(), saved.size());
  };
  const auto restore = [](Estimator& self, const nb::bytes& saved) {
    self.restore({static_cast<const std::byte*>(saved.data()), saved.size()});
  };
  return nb::class_<Estimator>(module, name)
      .def("__init__", make)
      .def("save", save)
      .def("restore", restore)
      .def("frequencies", [](const Estimator& self) { return as_bytes(self.frequencies()); });
}

void push_to_sum(SpectralAccumulator& sum, bool is_long, const nb::args& chunks) {
  const CallArrays call(chunks);
  run_without_gil(is_long,
                  [&] { call.size() == 2 ? sum.push(call[0], call[1]) : sum.push(call[0]); });
}

void write_sum(const SpectralAccumulator& sum, nb::handle output) {
  sum.result(BorrowedArray(output).view());
}

/// The output, and then the chunk.
void push_to_rows(SpectrogramStream& rows, bool is_long, const nb::args& arrays) {
  const CallArrays call(arrays);
  run_without_gil(is_long, [&] { rows.push(call[1], call[0]); });
}

nb::bytearray window_weights(const std::string& spelling, Extent length, bool symmetric) {
  const Window window(spelling);
  std::vector<double> weights;
  const auto compute = [&] { weights = (symmetric ? window.symmetric() : window).weights(length); };
  length < interruptible_points ? compute() : run_interruptibly(compute);
  return as_bytes(weights);
}

}  // namespace

void bind_signal(nb::module_& module) {
  module.def("window_weights", window_weights);
  using Labelled = LabelledSpectralPlan;
  bind_plan<Labelled>(module, "SpectralPlan")
      .def("__init__", make_spectral)
      .def("execute_with_windows", execute_with_windows)
      .def("segments", &SpectralPlan::segments)
      .def("frequencies", [](const Labelled& self) { return as_bytes(*self.frequency_axis); })
      .def("times", [](const Labelled& self) { return as_bytes(*self.time_axis); });
  bind_plan<ConvolutionPlan>(module, "ConvolutionPlan")
      .def("__init__", make_convolution)
      .def("output_shape", &ConvolutionPlan::output_shape);
  module.def("mel_weights", mel_weights);
  bind_plan<StftPlan, execute_stft>(module, "StftPlan").def("__init__", make_stft);
  bind_stream<SpectralAccumulator>(module, "SpectralAccumulator")
      .def("push", push_to_sum)
      .def("merge", &SpectralAccumulator::merge)
      .def("result", write_sum)
      .def("segments", &SpectralAccumulator::segments);
  bind_stream<SpectrogramStream>(module, "SpectrogramStream")
      .def("push", push_to_rows)
      .def("segments_from", &SpectrogramStream::segments_from);
}

}  // namespace wingbeat::python
