#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cli/arguments/command.hpp"
#include "formats/writers/writers.hpp"

namespace wingbeat::cli {

/// The files of `-o` and `--plot`. They are opened before the work, so that a wrong path fails at
/// once, and take their names together after it.
class Outputs {
 public:
  /// Checks the endings; to be called before the input is opened. A forward transform is not an
  /// image, so its `-o` with a PNG means `--plot`.
  Outputs(const Arguments& arguments, Direction direction);

  /// Refuses to write over any of `inputs`. A second call starts the files afresh.
  void open(const std::vector<std::string>& inputs);
  /// Drops the open files, for work that writes its own.
  void close() {
    result_.reset();
    plot_.reset();
  }

  const std::string& result_path() const { return result_path_; }
  const std::string& plot_path() const { return plot_path_; }
  /// About what drawing takes, with Cairo and its fonts. It does not grow with the result.
  double plot_bytes() const { return plot_path_.empty() ? 0 : 16 << 20; }

  /// These do nothing where their flag was not given.
  void write(const formats::Result& result);
  void append(std::string_view bytes);
  /// Calls `draw` with the path to draw to, if there is a plot. Then gives the files their names.
  void finish(const std::function<void(const std::string& path)>& draw);

 private:
  std::string result_path_;
  std::string plot_path_;
  std::unique_ptr<formats::OutputFile> result_;
  std::unique_ptr<formats::OutputFile> plot_;
};

}  // namespace wingbeat::cli
