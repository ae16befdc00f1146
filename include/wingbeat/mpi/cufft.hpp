#pragma once

// cuFFT as the local engine of a distributed plan. Link cufft yourself.

#include <cufftXt.h>

#include <memory>
#include <string>
#include <vector>

#include <wingbeat/error.hpp>
#include <wingbeat/mpi/local_engine.hpp>

namespace wingbeat::mpi {

/// It takes c2c, forward r2c and inverse c2r. The plan's device must be the CUDA runtime's current
/// one, while planning and while running.
class CufftEngine final : public LocalEngine {
 public:
  std::string name() const override { return "cufft"; }

  std::unique_ptr<LocalTransform> plan(const Problem& problem,
                                       const wingbeat::PlanOptions& options) const override {
    if (options.device.type() != Device::Type::cuda) {
      throw InvalidArgument("cuFFT runs on a GPU; set the device to Device::cuda(n)");
    }
    const Kind usual = problem.direction() == Direction::forward ? Kind::r2c : Kind::c2r;
    if (problem.kind() != Kind::c2c && problem.kind() != usual) {
      throw Unsupported("cuFFT has no " + problem.to_string() + "; use Wingbeat's own engine");
    }
    auto transform = std::make_unique<Transform>();
    transform->make(problem);
    return transform;
  }

 private:
  class Transform final : public LocalTransform {
   public:
    Transform() { check(cufftCreate(&handle_)); }
    Transform(const Transform&) = delete;
    Transform& operator=(const Transform&) = delete;
    ~Transform() override { cufftDestroy(handle_); }

    void make(const Problem& problem) {
      std::vector<long long> lengths(problem.shape().begin(), problem.shape().end());
      std::size_t workspace = 0;
      check(cufftXtMakePlanMany(handle_, static_cast<int>(lengths.size()), lengths.data(), nullptr,
                                1, 0, type_of(problem.input_type()), nullptr, 1, 0,
                                type_of(problem.output_type()), problem.batch(), &workspace,
                                problem.precision() == Precision::f32 ? CUDA_C_32F : CUDA_C_64F));
      sign_ = problem.direction() == Direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE;
    }

    void execute(const View& input, const View& output, Stream stream) const override {
      check(cufftSetStream(handle_, static_cast<cudaStream_t>(stream.handle())));
      check(cufftXtExec(handle_, const_cast<void*>(input.data()), const_cast<void*>(output.data()),
                        sign_));
    }

   private:
    static cudaDataType type_of(ElementType type) {
      if (type == ElementType::float32) return CUDA_R_32F;
      if (type == ElementType::float64) return CUDA_R_64F;
      return type == ElementType::complex64 ? CUDA_C_32F : CUDA_C_64F;
    }

    static void check(cufftResult result) {
      if (result == CUFFT_ALLOC_FAILED) throw OutOfMemory("cuFFT ran out of memory");
      if (result != CUFFT_SUCCESS) {
        throw DeviceError("cuFFT failed with status " + std::to_string(static_cast<int>(result)));
      }
    }

    cufftHandle handle_ = 0;
    int sign_ = CUFFT_FORWARD;
  };
};

}  // namespace wingbeat::mpi
