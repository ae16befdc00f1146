#include "gpu/opencl/unfused/gather.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "core/factor.hpp"
#include "gpu/opencl/text/constants.hpp"
#include "gpu/planner/configure/tables.hpp"
#include "kernel_files.hpp"

namespace wingbeat::gpu::opencl {
namespace {

constexpr int gather_threads = 128;

/// As the `DIMENSION` of kernels/gather.cl.
struct Runs {
  Extent low_end;
  Extent high_start;
  Extent low_shift;
  Extent high_shift;
};

Runs runs_between(const core::Band& from, const core::Band& to) {
  const Extent size = from.size;
  if (to.is_whole()) {
    const Extent start = size - from.high;
    return {from.low, start, from.place_of(0), from.place_of(start) - start};
  }
  if (to.centered) return {to.high, to.high, size - to.high, -to.high};
  return {to.low, to.low, 0, size - to.held()};
}

std::string gather_text(const StepArray& from, const StepArray& to, const Gather& gather) {
  std::vector<std::size_t> order(to.strides.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t d) { return std::abs(to.strides[d]); });
  const bool sums = !gather.terms.empty();
  std::string dimensions;
  for (const std::size_t d : order) {
    const Runs runs = runs_between(from.bands[d], to.bands[d]);
    dimensions += entry("DIMENSION", to.bands[d].held(), from.strides[d], to.strides[d],
                        runs.low_end, runs.high_start, runs.low_shift, runs.high_shift,
                        from.bands[d].paired, to.bands[d].paired, sums && d == gather.axis);
  }
  Constants constants;
  constants.set("DIMENSIONS", dimensions);
  constants.set("SUMS", sums);
  constants.set("SUMMED_STRIDE", sums ? from.strides[gather.axis] : 0);
  constants.set("INPUT_FORMAT", format_of(from.storage));
  constants.set("INPUT_STORED", from.stored);
  constants.set("OUTPUT_FORMAT", format_of(to.storage));
  constants.set("OUTPUT_STORED", to.stored);
  return constants.definitions() + gather_cl;
}

template <class Real>
std::vector<Real> weights_of(const std::vector<Terms>& rows) {
  std::vector<Real> weights;
  for (const Terms& row : rows)
    weights.insert(weights.end(), row.weights.begin(), row.weights.end());
  return weights;
}

class GatherProgram final : public core::Program {
 public:
  GatherProgram(const Build& build, Precision precision, const StepArray& from, const StepArray& to,
                const Gather& gather)
      : gpu_(build.handover->gpu()),
        trip_{.work = gather.work,
              .method = "a thread for each element",
              .bytes_read = from.bytes(precision),
              .bytes_written = to.bytes(precision)} {
    const std::string start = kernel_start(gpu_->limits(), precision, gather_threads);
    kernel_ = gpu_->kernels({{start + gather_text(from, to, gather)}}).front();

    std::vector<std::array<std::uint32_t, 2>> sources(gather.terms.size());
    std::ranges::transform(gather.terms, sources.begin(), &Terms::sources);
    TableImage image;
    append(sources, image);
    const std::size_t weights_at = precision == Precision::f32
                                       ? append(weights_of<float>(gather.terms), image)
                                       : append(weights_of<double>(gather.terms), image);
    tables_ = gpu_->upload(image);
    arguments_.sequence = tables_.data();
    arguments_.twiddles = tables_.data() + weights_at;
    arguments_.lines = to.elements();
  }

  core::Recipe recipe() const override { return {{}, {trip_}, 0, {}}; }
  std::size_t workspace_bytes() const noexcept override { return 0; }
  std::size_t table_bytes() const noexcept override { return tables_.size(); }
  bool overwrites_input() const noexcept override { return false; }

  void run(const core::Operand& input, const core::Operand& output, std::byte* /*workspace*/,
           Stream stream) const override {
    TripArguments call = arguments_;
    call.input[0] = input.data;
    call.input[1] = input.imaginary;
    call.output[0] = output.data;
    call.output[1] = output.imaginary;
    gpu_->launch(*kernel_, {core::ceil_div(call.lines, gather_threads), gather_threads}, &call,
                 sizeof call, stream);
  }

 private:
  std::shared_ptr<Gpu> gpu_;
  core::Trip trip_;
  std::shared_ptr<const Kernel> kernel_;
  DeviceMemory tables_;
  TripArguments arguments_;
};

}  // namespace

Extent StepArray::elements() const {
  Extent count = 1;
  for (const core::Band& band : bands) count *= band.held();
  return count;
}

std::size_t StepArray::bytes(Precision precision) const {
  return static_cast<std::size_t>(elements()) * core::stored_bytes(precision, stored) *
         (storage == core::Storage::real ? 1 : 2);
}

std::shared_ptr<const core::Program> build_gather(const Build& build, Precision precision,
                                                  const StepArray& from, const StepArray& to,
                                                  const Gather& gather) {
  return std::make_shared<GatherProgram>(build, precision, from, to, gather);
}

}  // namespace wingbeat::gpu::opencl
