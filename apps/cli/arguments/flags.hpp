#pragma once

// The flags that commands share. Each means the same wherever it applies.

#include <wingbeat/plan.hpp>

#include "cli/arguments/command.hpp"
#include "formats/source.hpp"

namespace wingbeat::cli {

namespace flag {

inline constexpr Flag help{"help", "", "Show this help.", "", 'h'};
inline constexpr Flag json{"json", "", "Print the report as JSON."};
inline constexpr Flag output{
    "output", "FILE", "Write the result: .npy, .csv, .h5 or .png; a signal also as .wav.", "", 'o'};
inline constexpr Flag plot{"plot", "FILE", "Draw the result: .png, .svg or .pdf."};
inline constexpr Flag precision{"precision", "TYPE", "Compute in this precision, not the file's.",
                                "f32 f64 single double"};
inline constexpr Flag device{"device", "DEVICE",
                             "cpu (the default), cuda:N, hip:N, opencl:N or auto."};
inline constexpr Flag threads{"threads", "N", "Use at most this many CPU threads."};
inline constexpr Flag memory{"memory", "SIZE", "Use at most this much memory, such as 512M or 2G."};
inline constexpr Flag device_memory{"device-memory", "SIZE",
                                    "Use at most this much of the GPU's memory."};
inline constexpr Flag from{"from", "TIME",
                           "Start this long after the first sample: 1.5, 20ms, 3days, 1:30."};
inline constexpr Flag to{"to", "TIME", "Stop this long after the first sample."};

}  // namespace flag

/// How to read a file, and how to read a table in particular.
FlagGroup input_flags();
FlagGroup table_flags();
/// The groups of a command that computes from a file: the output; `own`, to which the precision,
/// the device and the budgets are added; and the input.
std::vector<FlagGroup> computing_flags(FlagGroup own);
formats::ReadOptions read_options(const Arguments& arguments);

/// `--device`, which defaults to `fallback`, and `--threads`.
PlanOptions plan_options(const Arguments& arguments, Device fallback = Device::cpu());
std::optional<Precision> chosen_precision(const Arguments& arguments);
/// Returns `parse()`, in which the library reads what was typed. What it refuses is a UsageError.
template <class Parse>
auto as_typed(const Parse& parse) {
  try {
    return parse();
  } catch (const InvalidArgument& error) {
    throw UsageError(error.what());
  }
}

/// Reads a problem's spelling, and checks it as a whole. A fault is a UsageError.
Problem parse_problem(const std::string& spelling);

}  // namespace wingbeat::cli
