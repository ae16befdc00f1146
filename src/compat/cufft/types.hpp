#pragma once

// cuFFT's types and codes, so that building needs no CUDA toolkit. Where there is one, the tests
// compare them with its headers.

namespace wingbeat::cufft {

using Handle = int;
/// A handle of no plan, which may be destroyed.
inline constexpr Handle null_handle = -1;

/// The release of cuFFT whose interface this is: 12.0.0.
inline constexpr int major_version = 12;
inline constexpr int minor_version = 0;
inline constexpr int patch_version = 0;

/// Those that this library returns.
enum class Result {
  success = 0,
  invalid_plan = 1,
  alloc_failed = 2,
  invalid_type = 3,
  invalid_value = 4,
  internal_error = 5,
  exec_failed = 6,
  setup_failed = 7,
  invalid_size = 8,
  not_supported = 16,
};

enum class Type { c2c = 0x29, r2c = 0x2a, c2r = 0x2c, z2z = 0x69, d2z = 0x6a, z2d = 0x6c };

inline constexpr int forward = -1;
inline constexpr int inverse = 1;

enum class DataType {
  real_f32 = 0,
  real_f64 = 1,
  real_f16 = 2,
  complex_f32 = 4,
  complex_f64 = 5,
  complex_f16 = 6,
  real_bf16 = 14,
  complex_bf16 = 15,
};

enum class LibraryProperty { major, minor, patch };
enum class PlanProperty { patient_jit = 1, max_host_threads = 2 };
enum class WorkAreaPolicy { minimal, user, performance };

}  // namespace wingbeat::cufft
