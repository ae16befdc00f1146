// AMD's clFFT, on any OpenCL device.

#include <clFFT.h>

#include <array>

#include "bench/worker/client.hpp"
#include "bench/worker/opencl_backend.hpp"

namespace wingbeat::bench {
namespace {

void check(clfftStatus status) {
  if (status == CLFFT_NOTIMPLEMENTED || status == CLFFT_DEVICE_NO_DOUBLE) {
    throw Unsupported("clFFT does not have this size or precision");
  }
  if (status != CLFFT_SUCCESS) throw std::runtime_error("clFFT error " + std::to_string(status));
}

clfftLayout layout_of(const Array& array) {
  if (array.domain == Domain::real) return CLFFT_REAL;
  return array.domain == Domain::complex ? CLFFT_COMPLEX_INTERLEAVED : CLFFT_HERMITIAN_INTERLEAVED;
}

/// From the fastest axis; the last is the distance between arrays.
std::array<std::size_t, 4> strides_of(const Array& array) {
  const auto row = static_cast<std::size_t>(array.pitch);
  const auto plane = row * static_cast<std::size_t>(array.height);
  return {1, row, plane, plane * static_cast<std::size_t>(array.planes)};
}

class ClfftPlan final : public ClientPlan {
 public:
  ClfftPlan(OpenClBackend::Handles& handles, void* input, void* output)
      : handles_(handles),
        input_(static_cast<cl_mem>(input)),
        output_(static_cast<cl_mem>(output)) {}
  ~ClfftPlan() override {
    if (handle_) clfftDestroyPlan(&*handle_);
  }

  void bake(const Transform& transform) {
    direction_ = transform.inverse ? CLFFT_BACKWARD : CLFFT_FORWARD;
    const std::vector<std::size_t> lengths(transform.shape.rbegin(), transform.shape.rend());
    const auto rank = static_cast<clfftDim>(lengths.size());
    auto in = strides_of(transform.input());
    auto out = strides_of(transform.output());
    clfftPlanHandle plan = 0;
    check(clfftCreateDefaultPlan(&plan, handles_.context, rank, lengths.data()));
    handle_ = plan;
    check(clfftSetPlanPrecision(plan, transform.is_double ? CLFFT_DOUBLE : CLFFT_SINGLE));
    check(clfftSetLayout(plan, layout_of(transform.input()), layout_of(transform.output())));
    check(clfftSetResultLocation(plan, transform.in_place ? CLFFT_INPLACE : CLFFT_OUTOFPLACE));
    check(clfftSetPlanInStride(plan, rank, in.data()));
    check(clfftSetPlanOutStride(plan, rank, out.data()));
    check(clfftSetPlanDistance(plan, in.back(), out.back()));
    check(clfftSetPlanBatchSize(plan, static_cast<std::size_t>(transform.batch)));
    check(clfftSetPlanScale(plan, CLFFT_BACKWARD, 1));
    check(clfftBakePlan(plan, 1, &handles_.queue, nullptr, nullptr));
    check(clfftGetTmpBufSize(plan, &workspace_bytes_));
  }

  void execute() override {
    check(clfftEnqueueTransform(*handle_, direction_, 1, &handles_.queue, 0, nullptr, nullptr,
                                &input_, input_ == output_ ? nullptr : &output_, workspace_));
  }
  std::size_t workspace_bytes() const override { return workspace_bytes_; }
  Footprint footprint() const override { return {.workspace = workspace_bytes_}; }
  void set_workspace(void* workspace) override { workspace_ = static_cast<cl_mem>(workspace); }

 private:
  OpenClBackend::Handles& handles_;
  cl_mem input_;
  cl_mem output_;
  cl_mem workspace_ = nullptr;
  std::size_t workspace_bytes_ = 0;
  clfftDirection direction_ = CLFFT_FORWARD;
  std::optional<clfftPlanHandle> handle_;
};

class ClfftClient final : public Client {
 public:
  explicit ClfftClient(const Fields& options) : backend_(options) {
    check(clfftInitSetupData(&setup_));
    check(clfftSetup(&setup_));
  }
  ~ClfftClient() override { clfftTeardown(); }

  Backend& backend() override { return backend_; }

  Fields describe() const override {
    return Fields()
        .set("library", "ClFFT")
        .set("version", std::to_string(setup_.major) + "." + std::to_string(setup_.minor) + "." +
                            std::to_string(setup_.patch))
        .set("file", library_file("clfftSetup"));
  }

  std::unique_ptr<ClientPlan> plan(const Transform& transform, void* input, void* output) override {
    auto made = std::make_unique<ClfftPlan>(backend_.handles(), input, output);
    made->bake(transform);
    return made;
  }

 private:
  OpenClBackend backend_;
  clfftSetupData setup_{};
};

}  // namespace

std::unique_ptr<Client> make_client(const Fields& options) {
  return std::make_unique<ClfftClient>(options);
}

}  // namespace wingbeat::bench
