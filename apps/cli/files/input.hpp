#pragma once

#include <functional>
#include <string>

#include "cli/arguments/command.hpp"
#include "cli/report/json.hpp"
#include "formats/array.hpp"
#include "formats/source.hpp"

namespace wingbeat::cli {

/// Runs `work`, and puts a file's name in front of any IoError from it.
void naming_file(std::string_view name, const std::function<void()>& work);

/// The file that a command reads.
class Input {
 public:
  /// As a `recording`, a plain two-dimensional array has channels along its shorter axis.
  enum class As { stored, recording };

  /// Opens the command's operand as its flags say, and prints the reader's warnings.
  explicit Input(const Arguments& arguments, As as = As::stored);
  /// A signal that comes from no file.
  Input(std::string name, formats::SourcePtr source);

  const std::string& name() const { return name_; }
  const formats::Description& description() const { return description_; }
  /// Every file that is read, none of which may be written.
  std::vector<std::string> paths() const;

  /// Reads `count` rows from row `first`, for work that streams.
  void read(Extent first, Extent count, formats::Scalars out);
  formats::Array load(Precision precision);
  /// Forgets a rate that is that of one axis of time, unless `axes` is just that one. Keeps the
  /// grid only if it `uses_grid`, and has one unit for all of `axes`.
  void keep_rate_for(const std::vector<int>& axes, bool uses_grid);

  /// "violin.wav: WAV, 220500 samples of int16 at 44100 Hz"
  std::string summary() const;
  Json to_json() const;

 private:
  std::string path_;
  std::string name_;
  formats::SourcePtr source_;
  /// The source's, as the command takes it. The source reads by its own, which must not change.
  formats::Description description_;
};

}  // namespace wingbeat::cli
