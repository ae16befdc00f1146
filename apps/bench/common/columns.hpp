#pragma once

#include <array>
#include <cstddef>

namespace wingbeat::bench {

/// The measured columns of gearshifft's CSV, in their order.
enum Column : std::size_t {
  time_allocation,
  time_plan_forward,
  time_plan_inverse,
  time_upload,
  time_forward,
  time_inverse,
  time_download,
  time_destroy,
  time_total,
  size_buffer,
  size_plan,
  size_transfer,
  error_deviation,
  error_mismatches,
  column_count,
};

inline constexpr std::array<const char*, column_count> column_names{
    "Time_Allocation [ms]",      "Time_PlanInitFwd [ms]",   "Time_PlanInitInv [ms]",
    "Time_Upload [ms]",          "Time_FFT [ms]",           "Time_iFFT [ms]",
    "Time_Download [ms]",        "Time_PlanDestroy [ms]",   "Time_Total [ms]",
    "Size_DeviceBuffer [bytes]", "Size_DevicePlan [bytes]", "Size_DeviceTransfer [bytes]",
    "Error_StandardDeviation",   "Error_Mismatches"};

}  // namespace wingbeat::bench
