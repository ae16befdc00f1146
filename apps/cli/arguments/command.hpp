#pragma once

// A command is plain data, from which the parser, the help, the manual and the completions are
// made.

#include <algorithm>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text.hpp"

namespace wingbeat::cli {

using formats::text;

/// A command line that cannot be right for any file. The program exits with 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  template <class First, class... Rest>
  UsageError(fmt::format_string<const First&, const Rest&...> pattern, const First& first,
             const Rest&... rest)
      : runtime_error(text(pattern, first, rest...)) {}
};

struct Flag {
  /// Without its dashes.
  std::string_view name;
  /// What stands for the value in the help. Empty for a switch; `FILE` completes to files.
  std::string_view value;
  std::string_view help;
  /// The values that are allowed, with spaces between them. Empty allows any.
  std::string_view choices = {};
  char letter = '\0';
  bool repeats = false;
};

using Flags = std::vector<const Flag*>;

/// What was typed after a command's name. A value of the wrong form is a UsageError.
class Arguments {
 public:
  std::vector<std::string> operands;

  void add(const Flag& flag, const std::string& value);
  bool has(const Flag& flag) const;
  std::string string(const Flag& flag, const char* otherwise = "") const;
  std::vector<std::string> strings(const Flag& flag) const;
  /// `values` has what each of the flag's choices stands for, in their order.
  template <class T>
  std::optional<T> choice(const Flag& flag, std::initializer_list<T> values) const {
    if (!has(flag)) return std::nullopt;
    const auto names = formats::split(flag.choices, ' ');
    return std::data(values)[std::ranges::find(names, string(flag)) - names.begin()];
  }
  std::optional<Extent> integer(const Flag& flag, Extent least, Extent most) const;
  /// A list such as `0,1` or `512x512`.
  std::vector<Extent> integers(const Flag& flag, Extent least, Extent most) const;
  /// A rate such as `48000`, `44.1k` or `2MHz`.
  std::optional<double> hertz(const Flag& flag) const;
  /// A size such as `512M` or `2GiB`, in powers of 1024.
  std::optional<double> bytes(const Flag& flag) const;

 private:
  std::map<std::string_view, std::vector<std::string>> values_;
};

struct Example {
  std::string_view line;
  std::string_view effect;
};

struct FlagGroup {
  std::string_view title;
  Flags flags;
};

struct Command {
  std::string_view name;
  std::string_view summary;
  /// As the usage line shows them: `FILE`, `[FILE]`, `FILE FILTER`, `PROBLEM...` or nothing.
  std::string_view operands;
  std::string_view details;
  std::vector<FlagGroup> groups;
  std::vector<Example> examples;
  void (*run)(const Arguments& arguments);

  /// Those of all groups, and `--help`.
  Flags flags() const;
};

/// Every command, in the order of the help.
const std::vector<Command>& commands();

/// The first of the `count` words is the command's name.
Arguments parse_arguments(const Command& command, int count, char** words);

Command completion_command();
Command convolve_command();
Command dct_command();
Command devices_command();
Command dst_command();
Command explain_command();
Command fft_command();
Command idct_command();
Command idst_command();
Command ifft_command();
Command info_command();
Command irfft_command();
Command manual_command();
Command psd_command();
Command rfft_command();
Command run_command();
Command spectrogram_command();
Command spectrum_command();
Command warm_command();

}  // namespace wingbeat::cli
