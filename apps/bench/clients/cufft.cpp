// NVIDIA's cuFFT.

#include <cufft.h>
#include <cufftXt.h>

#include "bench/worker/client.hpp"
#include "bench/worker/cuda_backend.hpp"

namespace wingbeat::bench {
namespace {

void check(cufftResult status, const char* what) {
  if (status == CUFFT_SUCCESS) return;
  const std::string message = std::string(what) + " returned cuFFT error " + std::to_string(status);
  if (status == CUFFT_NOT_SUPPORTED || status == CUFFT_INVALID_SIZE) throw Unsupported(message);
  throw std::runtime_error(message);
}

cufftType type_of(const Transform& transform) {
  if (transform.kind == Kind::c2c) return transform.is_double ? CUFFT_Z2Z : CUFFT_C2C;
  if (transform.kind == Kind::r2c) return transform.is_double ? CUFFT_D2Z : CUFFT_R2C;
  return transform.is_double ? CUFFT_Z2D : CUFFT_C2R;
}

class CufftPlan final : public ClientPlan {
 public:
  CufftPlan(void* input, void* output) : input_(input), output_(output) {
    check(cufftCreate(&handle_), "cufftCreate");
  }
  ~CufftPlan() override { cufftDestroy(handle_); }

  void make(const Transform& transform, cudaStream_t stream) {
    direction_ = transform.inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
    std::vector<long long> shape(transform.shape.begin(), transform.shape.end());
    check(cufftSetAutoAllocation(handle_, 0), "cufftSetAutoAllocation");
    // The basic layout is packed, with real rows padded where the call is in place.
    check(cufftMakePlanMany64(handle_, static_cast<int>(shape.size()), shape.data(), nullptr, 1, 0,
                              nullptr, 1, 0, type_of(transform), transform.batch, &workspace_),
          "cufftMakePlanMany64");
    check(cufftSetStream(handle_, stream), "cufftSetStream");
  }

  void execute() override {
    check(cufftXtExec(handle_, input_, output_, direction_), "cufftXtExec");
  }
  std::size_t workspace_bytes() const override { return workspace_; }
  Footprint footprint() const override { return {.workspace = workspace_}; }
  void set_workspace(void* workspace) override {
    check(cufftSetWorkArea(handle_, workspace), "cufftSetWorkArea");
  }

 private:
  cufftHandle handle_ = 0;
  void* input_;
  void* output_;
  int direction_ = CUFFT_FORWARD;
  std::size_t workspace_ = 0;
};

class CufftClient final : public Client {
 public:
  explicit CufftClient(const Fields& options) : backend_(options) {}

  Backend& backend() override { return backend_; }

  Fields describe() const override {
    int version = 0;
    cufftGetVersion(&version);
    return Fields()
        .set("library", "CuFFT")
        .set("version", std::to_string(version))
        .set("file", library_file("cufftCreate"));
  }

  std::unique_ptr<ClientPlan> plan(const Transform& transform, void* input, void* output) override {
    auto made = std::make_unique<CufftPlan>(input, output);
    made->make(transform, backend_.stream());
    return made;
  }

 private:
  CudaBackend backend_;
};

}  // namespace

std::unique_ptr<Client> make_client(const Fields& options) {
  return std::make_unique<CufftClient>(options);
}

}  // namespace wingbeat::bench
