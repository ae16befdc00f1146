// Our declarations against NVIDIA's. It is enough that this compiles.

#include <cufft.h>
#include <cufftXt.h>

#include <type_traits>

#define WINGBEAT_CUFFT_API
#include "compat/cufft/api.hpp"

namespace {

namespace ours = wingbeat::cufft;

/// Whether a value of one type is passed as one of the other is. We take data as `void*`.
template <class Ours, class Theirs>
constexpr bool is_passed_alike() {
  if constexpr (std::is_same_v<Ours, void*>) return std::is_pointer_v<Theirs>;
  if constexpr (std::is_enum_v<Ours>) return std::is_enum_v<Theirs> && sizeof(Theirs) == 4;
  return std::is_same_v<Ours, std::remove_const_t<Theirs>>;
}

template <class... Ours, class... Theirs>
constexpr bool is_called_alike(ours::Result (*)(Ours...), cufftResult (*)(Theirs...)) {
  return (is_passed_alike<Ours, Theirs>() && ...);
}

#define SAME_CALL(name) static_assert(is_called_alike(decltype(&ours::name){}, decltype(&::name){}))
#define SAME_VALUE(name, theirs) \
  static_assert(static_cast<int>(ours::name) == static_cast<int>(theirs))

SAME_CALL(cufftCreate);
SAME_CALL(cufftDestroy);
SAME_CALL(cufftPlan1d);
SAME_CALL(cufftPlan2d);
SAME_CALL(cufftPlan3d);
SAME_CALL(cufftPlanMany);
SAME_CALL(cufftMakePlan1d);
SAME_CALL(cufftMakePlan2d);
SAME_CALL(cufftMakePlan3d);
SAME_CALL(cufftMakePlanMany);
SAME_CALL(cufftMakePlanMany64);
SAME_CALL(cufftXtMakePlanMany);
SAME_CALL(cufftEstimate1d);
SAME_CALL(cufftEstimate2d);
SAME_CALL(cufftEstimate3d);
SAME_CALL(cufftEstimateMany);
SAME_CALL(cufftGetSize1d);
SAME_CALL(cufftGetSize2d);
SAME_CALL(cufftGetSize3d);
SAME_CALL(cufftGetSizeMany);
SAME_CALL(cufftGetSizeMany64);
SAME_CALL(cufftXtGetSizeMany);
SAME_CALL(cufftGetSize);
SAME_CALL(cufftSetAutoAllocation);
SAME_CALL(cufftSetWorkArea);
SAME_CALL(cufftXtSetWorkArea);
SAME_CALL(cufftXtSetWorkAreaPolicy);
SAME_CALL(cufftSetStream);
SAME_CALL(cufftExecC2C);
SAME_CALL(cufftExecR2C);
SAME_CALL(cufftExecC2R);
SAME_CALL(cufftExecZ2Z);
SAME_CALL(cufftExecD2Z);
SAME_CALL(cufftExecZ2D);
SAME_CALL(cufftXtExec);
SAME_CALL(cufftGetVersion);
SAME_CALL(cufftGetProperty);

SAME_VALUE(Result::success, CUFFT_SUCCESS);
SAME_VALUE(Result::invalid_plan, CUFFT_INVALID_PLAN);
SAME_VALUE(Result::alloc_failed, CUFFT_ALLOC_FAILED);
SAME_VALUE(Result::invalid_type, CUFFT_INVALID_TYPE);
SAME_VALUE(Result::invalid_value, CUFFT_INVALID_VALUE);
SAME_VALUE(Result::internal_error, CUFFT_INTERNAL_ERROR);
SAME_VALUE(Result::exec_failed, CUFFT_EXEC_FAILED);
SAME_VALUE(Result::setup_failed, CUFFT_SETUP_FAILED);
SAME_VALUE(Result::invalid_size, CUFFT_INVALID_SIZE);
SAME_VALUE(Result::not_supported, CUFFT_NOT_SUPPORTED);
SAME_VALUE(Type::c2c, CUFFT_C2C);
SAME_VALUE(Type::r2c, CUFFT_R2C);
SAME_VALUE(Type::c2r, CUFFT_C2R);
SAME_VALUE(Type::z2z, CUFFT_Z2Z);
SAME_VALUE(Type::d2z, CUFFT_D2Z);
SAME_VALUE(Type::z2d, CUFFT_Z2D);
SAME_VALUE(forward, CUFFT_FORWARD);
SAME_VALUE(inverse, CUFFT_INVERSE);
SAME_VALUE(DataType::real_f16, CUDA_R_16F);
SAME_VALUE(DataType::real_bf16, CUDA_R_16BF);
SAME_VALUE(DataType::real_f32, CUDA_R_32F);
SAME_VALUE(DataType::real_f64, CUDA_R_64F);
SAME_VALUE(DataType::complex_f16, CUDA_C_16F);
SAME_VALUE(DataType::complex_bf16, CUDA_C_16BF);
SAME_VALUE(DataType::complex_f32, CUDA_C_32F);
SAME_VALUE(DataType::complex_f64, CUDA_C_64F);
SAME_VALUE(LibraryProperty::major, MAJOR_VERSION);
SAME_VALUE(LibraryProperty::minor, MINOR_VERSION);
SAME_VALUE(LibraryProperty::patch, PATCH_LEVEL);
SAME_VALUE(WorkAreaPolicy::minimal, CUFFT_WORKAREA_MINIMAL);
SAME_VALUE(WorkAreaPolicy::user, CUFFT_WORKAREA_USER);
SAME_VALUE(WorkAreaPolicy::performance, CUFFT_WORKAREA_PERFORMANCE);
static_assert(std::is_same_v<ours::Handle, cufftHandle>);

#if CUFFT_VERSION >= 12000
SAME_CALL(cufftSetPlanPropertyInt64);
SAME_CALL(cufftGetPlanPropertyInt64);
SAME_CALL(cufftResetPlanProperty);
SAME_VALUE(PlanProperty::patient_jit, NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT);
SAME_VALUE(PlanProperty::max_host_threads, NVFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS);
SAME_VALUE(null_handle, CUFFT_PLAN_NULL);
#endif

}  // namespace
