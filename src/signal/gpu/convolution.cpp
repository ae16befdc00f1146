#include <algorithm>
#include <cmath>
#include <complex>
#include <deque>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "core/factor.hpp"
#include "cpu/range.hpp"
#include "signal/gpu/convolution_layout.hpp"
#include "signal/gpu/planning.hpp"
#include "signal/gpu/programs.hpp"

namespace wingbeat::signal {
namespace on_gpu {
namespace {

using core::concat;
using Side = ConvolutionLayout::Side;

class ConvolutionProgram final : public FixedProgram {
 public:
  ConvolutionProgram(const gpu::Build& build, const Convolution& convolution, const void* filter,
                     PlanOptions options)
      : problem_(convolution) {
    const ConvolutionLayout layout(convolution, filter == nullptr, build.gpu().limits(),
                                   options.max_workspace_bytes);
    filters_ = layout.filters;
    repeats_ = layout.repeats;
    const auto bytes_for_each_filter = [&](Extent bins) {
      return gpu::aligned_bytes(filters_ * bins, core::complex_bytes(layout.precision));
    };
    array_bytes_ = bytes_for_each_filter(layout.between_axes(repeats_));
    spectra_at_ = 2 * array_bytes_;
    rest_at_ = spectra_at_ + (filter == nullptr ? bytes_for_each_filter(layout.spectrum()) : 0);
    if (filter != nullptr) {
      layout.precision == Precision::f32
          ? upload_filter<float>(build.gpu(), layout, filter, options)
          : upload_filter<double>(build.gpu(), layout, filter, options);
    }
    add_trips(build, layout, gpu::with_less_workspace(std::move(options), rest_at_));

    table_bytes_ = spectra_.size();
    const Extent times = core::ceil_div(convolution.filters, filters_);
    add_to_recipe(filter_passes_, core::Buffer::workspace, times);
    add_to_recipe(passes_, core::Buffer::output,
                  times * core::ceil_div(convolution.repeats(), repeats_));
    recipe_.trips.front().work =
        concat(describe(convolution, layout.blockings), ": ", recipe_.trips.front().work);
  }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream stream) const override {
    const auto element = [](const void* data, const Array& array, Extent count, Extent index) {
      return static_cast<std::byte*>(const_cast<void*>(data)) +
             index % count * (static_cast<Extent>(array.bytes()) / count);
    };
    const auto run_passes = [&](const std::deque<gpu::Program>& passes, std::byte* source,
                                std::byte* end, const std::byte* spectra) {
      for (std::size_t i = 0; i < passes.size(); ++i) {
        std::byte* target = i + 1 < passes.size() ? workspace + i % 2 * array_bytes_ : end;
        passes[i].run({{{source}}, {{target}, spectra}, workspace + rest_at_}, stream);
        source = target;
      }
    };
    // While it is measured, the signal stands in for the filters.
    const void* taps = input.extras != nullptr ? extra_input(input, 0) : input.data;
    for_each_chunk(problem_.filters, filters_, [&](Extent filter, Extent /*fresh*/) {
      std::byte* spectra = filter_passes_.empty() ? spectra_.data() + filter * filter_step_
                                                  : workspace + spectra_at_;
      if (!filter_passes_.empty()) {
        run_passes(filter_passes_, element(taps, problem_.filter(), problem_.filters, filter),
                   spectra, nullptr);
      }
      for_each_chunk(problem_.repeats(), repeats_, [&](Extent repeat, Extent /*fresh*/) {
        const Extent result = repeat * problem_.filters + filter;
        run_passes(passes_, element(input.data, problem_.input(), problem_.signals, result),
                   element(output.data, problem_.output(), problem_.results, result), spectra);
      });
    });
  }

 private:
  void add_to_recipe(const std::deque<gpu::Program>& passes, core::Buffer end, Extent times) {
    for (const gpu::Program& pass : passes) {
      pass.describe(recipe_,
                    &pass == &passes.front() ? core::Buffer::input : core::Buffer::workspace,
                    &pass == &passes.back() ? end : core::Buffer::workspace, times);
      recipe_.workspace_bytes =
          std::max(recipe_.workspace_bytes, rest_at_ + pass.workspace_bytes());
      table_bytes_ += pass.table_bytes();
    }
  }

  /// The host's spectra are in order, and have half of a real filter's bins.
  template <class T>
  void upload_filter(gpu::Gpu& gpu, const ConvolutionLayout& layout, const void* filter,
                     const PlanOptions& options) {
    const std::size_t slowest = layout.slowest;
    const bool right_angle = layout.is_right_angle(slowest);
    Blockings lengths = layout.blockings;
    if (right_angle) lengths[2].length *= 2;
    const auto [spectra, exponents] = problem_.filter_spectra<T>(filter, lengths, true, options);
    // Small filters stay scaled up, and the last store undoes that. It has one scale for them all.
    const int common =
        std::clamp(std::ranges::max(exponents), std::numeric_limits<T>::min_exponent, 0);
    scale_ = std::ldexp(1.0L, common);

    const Extent each = std::ssize(spectra) / problem_.filters;
    const Extent row = slowest == 2 ? 1 : layout.bins(2);
    const Extent pitch = slowest == 2 ? 1 : layout.pitch(2);
    const Extent rows = layout.inner(slowest) / pitch;
    std::vector<std::complex<T>> laid(
        static_cast<std::size_t>(problem_.filters * layout.spectrum()));
    for (Extent f = 0; f < problem_.filters; ++f) {
      std::complex<T>* const bins = laid.data() + f * layout.spectrum();
      for (Extent i = 0; i < layout.bins(slowest) * rows; ++i) {
        const Extent at = (layout.frequency_at(i / rows) * rows + i % rows) * row;
        const std::complex<T>* const source = spectra.data() + f * each;
        if (at < each) std::copy_n(source + at, row, bins + i * pitch);
        if (at >= each) bins[i] = std::conj(source[lengths[2].length - at]);
      }
      // A right-angle transform has a quarter of the points that the host's scale is for.
      cpu::scale_by(exponents.begin()[f] - common + (right_angle ? 2 : 0),
                    reinterpret_cast<T*>(bins), 2 * layout.spectrum());
    }
    spectra_ = gpu.upload(std::as_bytes(std::span(laid)));
    filter_step_ = static_cast<Extent>(spectra_.size()) / problem_.filters;
  }

  static gpu::KernelRecipe recipe_of(const gpu::Build& build,
                                     const std::vector<gpu::TripProblem>& trips) {
    gpu::ConfigSearch search(build.gpu().limits(), trips.front().precision);
    gpu::KernelRecipe recipe;
    for (const gpu::TripProblem& trip : trips) {
      recipe.solutions.push_back(build.chooser.choose(
          trip, [&](std::size_t count) { return search.configs(trip, count); }));
    }
    return recipe;
  }

  void add_trips(const gpu::Build& build, const ConvolutionLayout& layout, PlanOptions options) {
    const std::size_t slowest = layout.slowest;
    options.may_overwrite_input = true;
    constexpr Side signal = ConvolutionLayout::signal;
    constexpr Side output = ConvolutionLayout::output;
    for (std::size_t axis = 2; layout.transforms_filters && axis > slowest; --axis) {
      core::Geometry geometry = layout.geometry(axis, ConvolutionLayout::filter);
      geometry.scale = 1.0L / static_cast<long double>(layout.blockings[axis].length);
      filter_passes_.emplace_back(
          build, geometry, gpu::Operators{layout.blocks_operator(axis, ConvolutionLayout::filter)},
          options);
    }
    if (layout.transforms_filters) {
      filter_passes_.emplace_back(build, recipe_of(build, layout.trips(ConvolutionLayout::filter)));
    }
    for (std::size_t axis = 2; axis > slowest; --axis) {
      passes_.emplace_back(build, layout.geometry(axis, signal),
                           gpu::Operators{layout.blocks_operator(axis, signal)}, options);
    }
    std::vector<gpu::TripProblem> trips = layout.trips(signal);
    if (slowest == 2) trips.back().scale = scale_;
    gpu::KernelRecipe recipe = recipe_of(build, trips);
    recipe.workspace_bytes = gpu::aligned_bytes(filters_ * repeats_ * layout.between_factors(),
                                                core::complex_bytes(layout.precision));
    passes_.emplace_back(build, recipe);
    for (std::size_t axis = slowest + 1; axis <= 2; ++axis) {
      core::Geometry geometry = layout.geometry(axis, output);
      if (axis == 2) geometry.scale = scale_;
      passes_.emplace_back(build, geometry,
                           gpu::Operators{{}, layout.blocks_operator(axis, output)}, options);
    }
  }

  Convolution problem_;
  /// Those of a chunk.
  Extent filters_ = 1;
  Extent repeats_ = 1;
  long double scale_ = 1;
  /// The workspace has two arrays, between which the passes go to and fro; the spectra of filters
  /// that come with the call; and the rest.
  std::size_t array_bytes_ = 0;
  std::size_t spectra_at_ = 0;
  std::size_t rest_at_ = 0;
  /// Of filters that came with the plan, and the bytes of each.
  gpu::DeviceMemory spectra_;
  Extent filter_step_ = 0;
  std::deque<gpu::Program> filter_passes_;
  std::deque<gpu::Program> passes_;
};

}  // namespace
}  // namespace on_gpu

ProgramPointer plan_convolution_on_gpu(const Convolution& convolution, const void* filter,
                                       const PlanOptions& options) {
  const std::size_t inputs =
      std::max(convolution.input().bytes(), filter == nullptr ? convolution.filter().bytes() : 0);
  const gpu::ArraySizes arrays{{inputs}, {convolution.output().bytes()}};
  const std::string name = convolution.name + (filter == nullptr ? " in each call" : "");
  return on_gpu::plan(name, arrays, options, [&](const gpu::Build& build) {
    return std::make_shared<on_gpu::ConvolutionProgram>(build, convolution, filter, options);
  });
}

}  // namespace wingbeat::signal
