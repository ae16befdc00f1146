// Intel's oneMKL, through its own DFTI interface.

#include <mkl_dfti.h>
#include <mkl_service.h>
#include <mkl_version.h>

#include <cstdlib>

#include "bench/worker/client.hpp"

namespace wingbeat::bench {
namespace {

void check(MKL_LONG status) {
  if (status == 0 || DftiErrorClass(status, DFTI_NO_ERROR) != 0) return;
  if (DftiErrorClass(status, DFTI_UNIMPLEMENTED) != 0) throw Unsupported(DftiErrorMessage(status));
  throw std::runtime_error(DftiErrorMessage(status));
}

struct LayoutKeys {
  DFTI_CONFIG_PARAM strides;
  DFTI_CONFIG_PARAM distance;
};

/// Later releases name a layout by its domain, and earlier ones by its side.
LayoutKeys layout_keys(bool is_input, [[maybe_unused]] bool inverse) {
#if INTEL_MKL_VERSION >= 20260000
  if (is_input != inverse) return {DFTI_FWD_STRIDES, DFTI_FWD_DISTANCE};
  return {DFTI_BWD_STRIDES, DFTI_BWD_DISTANCE};
#else
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  if (is_input) return {DFTI_INPUT_STRIDES, DFTI_INPUT_DISTANCE};
  return {DFTI_OUTPUT_STRIDES, DFTI_OUTPUT_DISTANCE};
#endif
}

class MklPlan final : public ClientPlan {
 public:
  MklPlan(const Transform& transform, void* input, void* output)
      : input_(static_cast<std::byte*>(input)),
        output_(static_cast<std::byte*>(output)),
        inverse_(transform.inverse) {}
  ~MklPlan() override {
    if (handle_ != nullptr) DftiFreeDescriptor(&handle_);
  }

  void commit(const Transform& transform) {
    if (transform.halfcomplex) throw Unsupported("DFTI has no halfcomplex format");
    if (transform.in_place && !transform.sides_coincide()) {
      throw Unsupported("in place, DFTI needs the same layout on both sides");
    }
    std::vector<MKL_LONG> shape;
    // An offset, and then a stride for each axis.
    std::vector<MKL_LONG> input_strides{0};
    std::vector<MKL_LONG> output_strides{0};
    for (const Dimension& axis : transform.axes()) {
      shape.push_back(axis.length);
      input_strides.push_back(axis.input_stride);
      output_strides.push_back(axis.output_stride);
    }
    // A descriptor has one loop, so any other is a loop of calls.
    auto loops = transform.loops();
    const Dimension batch = loops.back();
    loops.pop_back();
    calls_ = loop_offsets(transform, loops);

    const auto rank = static_cast<MKL_LONG>(shape.size());
    const auto precision = transform.is_double ? DFTI_DOUBLE : DFTI_SINGLE;
    const auto domain = transform.kind == Kind::c2c ? DFTI_COMPLEX : DFTI_REAL;
    check(rank == 1 ? (DftiCreateDescriptor)(&handle_, precision, domain, rank, shape[0])
                    : (DftiCreateDescriptor)(&handle_, precision, domain, rank, shape.data()));
    set(DFTI_PLACEMENT, transform.in_place ? DFTI_INPLACE : DFTI_NOT_INPLACE);
    const LayoutKeys in = layout_keys(true, transform.inverse);
    const LayoutKeys out = layout_keys(false, transform.inverse);
    if (transform.kind != Kind::c2c) set(DFTI_CONJUGATE_EVEN_STORAGE, DFTI_COMPLEX_COMPLEX);
    set(in.strides, input_strides.data());
    set(out.strides, output_strides.data());
    if (batch.length > 1) {
      set(DFTI_NUMBER_OF_TRANSFORMS, static_cast<MKL_LONG>(batch.length));
      set(in.distance, static_cast<MKL_LONG>(batch.input_stride));
      set(out.distance, static_cast<MKL_LONG>(batch.output_stride));
    }
    if (transform.may_overwrite_input && !transform.in_place) set(DFTI_DESTROY_INPUT, DFTI_ALLOW);
    check(DftiCommitDescriptor(handle_));
  }

  // In place, the last argument is not read.
  void execute() override {
    for (const auto& [in, out] : calls_) {
      check(inverse_ ? DftiComputeBackward(handle_, input_ + in, output_ + out)
                     : DftiComputeForward(handle_, input_ + in, output_ + out));
    }
  }

 private:
  template <class Value>
  void set(DFTI_CONFIG_PARAM parameter, Value value) {
    check(DftiSetValue(handle_, parameter, value));
  }

  DFTI_DESCRIPTOR_HANDLE handle_ = nullptr;
  std::vector<std::pair<Index, Index>> calls_;
  std::byte* input_;
  std::byte* output_;
  bool inverse_;
};

class MklClient final : public Client {
 public:
  explicit MklClient(const Fields& options)
      : threads_(static_cast<int>(options.integer("threads", 1))) {
    if (options.has("isa")) setenv("MKL_ENABLE_INSTRUCTIONS", "AVX2", 1);
    // GNU's OpenMP comes with the compiler; Intel's is a further package.
    mkl_set_threading_layer(threads_ > 1 ? MKL_THREADING_GNU : MKL_THREADING_SEQUENTIAL);
    mkl_set_num_threads(threads_);
  }

  bool knows_layouts() const override { return true; }

  Fields describe() const override {
    MKLVersion version{};
    mkl_get_version(&version);
    return Fields()
        .set("library", "Mkl")
        .set("version",
             std::to_string(version.MajorVersion) + "." + std::to_string(version.UpdateVersion))
        .set("file", library_file("DftiCommitDescriptor"))
        .set("instruction_set", version.Processor)
        .set("threads", std::to_string(threads_));
  }

  std::unique_ptr<ClientPlan> plan(const Transform& transform, void* input, void* output) override {
    auto made = std::make_unique<MklPlan>(transform, input, output);
    made->commit(transform);
    return made;
  }

 private:
  int threads_;
};

}  // namespace

std::unique_ptr<Client> make_client(const Fields& options) {
  return std::make_unique<MklClient>(options);
}

}  // namespace wingbeat::bench
